name: Codex
origins:
  - written_from: another tool's payload, with the arguments of the reference MCP file server
    payloads: [PreToolUse.mcp__files__write_file.server.json]
  - recorded: 0.177.4

fields:
  session: [/session_id, /thread_id]
  call: [/tool_use_id, /parent_tool_use_id]
  text: [/prompt, /tool_input/command]
subagent:
  agent_id: 01a2d578-12cb-78d1-b06b-a6ea2728c6ff
  agent_type: default
  turn_id: 01a2d578-12d1-7a02-8417-2ae9db545ff7
max_bytes: 10000

replies:
  - means: silent
  - means: inform
    events: [SessionStart, SubagentStart, UserPromptSubmit, PreToolUse, PostToolUse]
    stdout:
      hookSpecificOutput: { hookEventName: "{{event}}", additionalContext: "{{text}}" }
  # The model's own program can swallow the reason, so only the context is sure to be seen.
  - means: interrupt
    events: [PreToolUse]
    stdout:
      hookSpecificOutput:
        hookEventName: PreToolUse
        permissionDecision: deny
        permissionDecisionReason: "{{any}}"
        additionalContext: "{{text}}"
  - means: interrupt
    events: [PreToolUse]
    stdout:
      hookSpecificOutput: { hookEventName: PreToolUse, permissionDecision: deny, permissionDecisionReason: "{{any}}" }
  - means: continue
    events: [Stop, SubagentStop]
    stdout: { decision: block, reason: "{{text}}" }
  - means: approve
    stdout: { hookSpecificOutput: { permissionDecision: allow } }

actions:
  start:
    - send: [SessionStart.none.startup.json]
    - send: [SessionStart.none.subdirectory.json]
  subagent-start:
    - send: [SubagentStart.none.plain.json]
  prompt:
    - send: [UserPromptSubmit.none.plain.json]
  read:
    - { send: [PreToolUse.Bash.cat.json], then: [PostToolUse.Bash.cat.json], files: [src/a.rs] }
  edit:
    - { send: [PreToolUse.apply_patch.update.json], then: [PostToolUse.apply_patch.update.json], files: [src/a.rs], writes: two }
    - { send: [PreToolUse.apply_patch.direct-tool-mode.json], files: [src/a.rs], writes: two }
    - { send: [PreToolUse.apply_patch.absolute.json], files: [src/f.rs] }
    - { send: [PreToolUse.apply_patch.crlf-untidy-path.json], files: [src/i.rs], writes: two }
    - { send: [PreToolUse.apply_patch.subdirectory.json], files: [src/a.rs] }
    - { send: [PreToolUse.apply_patch.subdirectory-dotdot.json], files: [docs/my notes/café 設計.md] }
    - { send: [PreToolUse.apply_patch.spaces-non-ascii.json], files: [docs/my notes/café 設計.md] }
    - { send: [PreToolUse.apply_patch.linked-worktree.json], files: [src/a.rs], worktree: "{{repo}}-wt" }
    - { send: [PreToolUse.apply_patch.subagent.json], then: [PostToolUse.apply_patch.subagent.json], files: [src/i.rs], by_subagent: true }
    - { send: [PreToolUse.apply_patch.add.json], then: [PostToolUse.apply_patch.add.json], files: [src/new/x.rs], new: [src/new/x.rs], writes: new }
    - { send: [PreToolUse.apply_patch.add-overwrites.json], files: [src/j.rs], writes: new }
    - { send: [PreToolUse.apply_patch.delete.json], then: [PostToolUse.apply_patch.delete.json], files: [src/b.rs] }
    - { send: [PreToolUse.apply_patch.move.json], then: [PostToolUse.apply_patch.move.json], files: [src/c.rs, lib/c.rs], new: [lib/c.rs] }
    - send: [PreToolUse.apply_patch.multi-file.json]
      then: [PostToolUse.apply_patch.multi-file.json]
      files: [src/d.rs, src/y.rs, src/e.rs]
      new: [src/y.rs]
    # A patch in a here-document fires twice: as the command, then as the patch.
    - send: [PreToolUse.Bash.heredoc-patch.json, PreToolUse.apply_patch.heredoc-inner.json]
      then: [PostToolUse.apply_patch.heredoc-inner.json]
      files: [src/g.rs]
    - { send: [PreToolUse.Bash.heredoc-patch-cd.json, PreToolUse.apply_patch.heredoc-cd-inner.json], files: [src/h.rs], writes: two }
    - { send: [PreToolUse.Bash.sed-workdir.json], then: [PostToolUse.Bash.sed-workdir.json], files: [src/j.rs], replaces: one, writes: two }
    - { send: [PreToolUse.mcp__files__write_file.server.json], files: [src/auth/session.ts], writes: cookie }
  shell:
    - { send: [PreToolUse.Bash.cat.json], then: [PostToolUse.Bash.cat.json] }
  end-of-answer:
    - send: [PreModelRequest.none.sampling.json]
  stop:
    - send: [Stop.none.first.json]
  stop-again:
    - send: [Stop.none.active.json]
  subagent-stop:
    - send: [SubagentStop.none.first.json]
  compact:
    - send: [PreCompact.none.auto.json, PostCompact.none.auto.json, SessionStart.none.compact.json]
  other:
    - { send: [PreToolUse.mcp__forewarn__governing.plain.json], files: [src/a.rs] }
    - send: [PostToolUse.Bash.failed.json]
    - send: [PreToolUse.collaborationspawn_agent.spawn.json]
    - send: [SessionEnd.none.exit.json, SessionStart.none.resume.json]
