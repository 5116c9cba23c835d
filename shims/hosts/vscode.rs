//! VS Code's own agent. It runs Copilot CLI's hooks, but speaks nearly as Claude Code does.

use forewarn_core::advice::{Access, Loading};
use forewarn_core::hooks::Channel::{
    AfterTool, Ask, BeforeTool, Interrupt, Prompt, Start, TurnEnd,
};
use forewarn_core::hooks::{Batches, Capabilities, Event, EventKind, Response};
use serde_json::json;

use crate::{Call, DecodeError, Reply, Tool, claude_protocol};

pub(super) static CAPABILITIES: Capabilities = Capabilities {
    channels: &[Start, Prompt, BeforeTool, AfterTool, Interrupt, Ask, TurnEnd],
    batches: Batches::Unmarked,
    max_bytes: 10_000,
    loads: &[
        Loading::of(&["AGENTS.md", "CLAUDE.md", ".github/copilot-instructions.md"], &[]),
        Loading::of(&[".github/instructions", ".claude/rules"], &[Access::Read, Access::Write]),
    ],
};

/// Copilot CLI names its event only to hooks that are written like Claude Code's, and ours are not.
pub(super) fn has_sent(call: &Call<'_>) -> bool {
    claude_protocol::event_name(call).is_some()
}

pub(super) fn decode(host: &'static str, call: &Call<'_>) -> Result<Option<Event>, DecodeError> {
    let (payload, input) = (&call.payload, call.payload.get("tool_input"));
    let folder = call.folder(payload.text("cwd").as_deref());
    let name = payload.text("tool_name").unwrap_or_default();
    let kind = claude_protocol::event_kind(call, || {
        let tool = match name.as_str() {
            "read_file" => Tool::Read,
            "create_file"
            | "replace_string_in_file"
            | "multi_replace_string_in_file"
            | "insert_edit_into_file"
            | "edit_notebook_file" => Tool::Write,
            "apply_patch" => Tool::Patch,
            "run_in_terminal" => Tool::Shell,
            name if name.starts_with("mcp_") => Tool::Mcp(name),
            _ => return Ok(None),
        };
        call.tool_call(tool, &input, &folder, "tool_use_id").map(Some)
    })?;
    // A subagent's calls look like its parent's, so neither may count on what the other was told.
    let kind = kind.or((name == "runSubagent").then_some(EventKind::Forget));
    let Some(kind) = kind.filter(|_| !payload.has("agent_id")) else { return Ok(None) };
    Ok(Some(Event {
        host,
        capabilities: &CAPABILITIES,
        session: call.required("session_id").or_else(|_| call.required("sessionId"))?,
        agent: None,
        folders: vec![folder],
        kind,
    }))
}

pub(super) fn encode(call: &Call<'_>, response: &Response) -> Reply {
    match response {
        Response::Silent => Reply::default(),
        Response::Inform(text) => claude_protocol::context(call, text),
        Response::Interrupt(text) => claude_protocol::permission("deny", text),
        Response::Ask(text) => claude_protocol::permission("ask", text),
        Response::Continue(text) => Reply::json(&json!({"hookSpecificOutput": {
            "hookEventName": "Stop", "decision": "block", "reason": text,
        }})),
    }
}
