#!/usr/bin/env python3
"""A whole shim for Claude Code. It only translates, and `forewarn hook` does the rest."""

import contextlib
import json
import os
import subprocess

CHANNELS = ["start", "subagent-start", "prompt", "before-tool", "after-tool", "interrupt", "ask", "turn-end"]
EVENTS = {"SessionStart": "start", "SubagentStart": "start", "UserPromptSubmit": "prompt", "PreCompact": "forget"}
EVENTS |= {"PreToolUse": "before-tool", "PostToolUse": "after-tool", "PostToolBatch": "batch-end"}
EVENTS |= {"Stop": "turn-end", "SubagentStop": "turn-end"}
KINDS = {"Read": "read", "Edit": "write", "Write": "write", "NotebookEdit": "write", "Bash": "bash"}


def answer(payload: bytes) -> None:
    call = json.loads(payload.decode().lstrip("\ufeff"))
    name, tool = call["hook_event_name"], call.get("tool_name")
    event = {"version": 1, "host": "example", "capabilities": {"channels": CHANNELS, "batches": "marked"}}
    event |= {"event": EVENTS[name], "session": call["session_id"], "agent": call.get("agent_id")}
    use = {"kind": KINDS.get(tool, "other"), "name": tool, "id": call.get("tool_use_id")}
    event |= {"cwd": call["cwd"], "prompt": call.get("prompt"), "tool": use | {"input": call.get("tool_input", {})}}
    if not call.get("stop_hook_active") and call.get("agent_type") != "":
        response = json.loads(subprocess.check_output(["forewarn", "hook"], input=json.dumps(event).encode()))
        output = {"additionalContext": response["text"]}
        if decision := {"interrupt": "deny", "ask": "ask"}.get(response["action"]):
            output = {"permissionDecision": decision, "permissionDecisionReason": response["text"]}
        print(json.dumps({"hookSpecificOutput": {"hookEventName": name, **output}}))


# The stream may stay open after the payload, and whatever else goes wrong must end in silence.
with contextlib.suppress(Exception):
    received = bytearray()
    while chunk := os.read(0, 1 << 20):
        received += chunk
        with contextlib.suppress(ValueError):
            if chunk.rstrip().endswith(b"}"):
                answer(bytes(received))
                break
