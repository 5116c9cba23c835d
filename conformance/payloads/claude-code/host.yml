name: Claude Code
origins:
  - written_from: another tool's payload, with the arguments of the reference MCP file server
    payloads: [PreToolUse.mcp__files__write_file.server.json]
  - recorded: 2.1.358

environment: { CLAUDECODE: "1", CLAUDE_PROJECT_DIR: "{{repo}}" }
fields:
  session: [/session_id]
  call: [/tool_use_id]
  text: [/prompt, /tool_input/command]
subagent: { agent_id: ad5036637527c5082, agent_type: general-purpose }
max_characters: 10000

replies:
  - means: silent
  - means: inform
    events: [SessionStart, SubagentStart, UserPromptSubmit, PreToolUse, PostToolUse, PostToolUseFailure, PostToolBatch]
    stdout: &context
      hookSpecificOutput: { hookEventName: "{{event}}", additionalContext: "{{text}}" }
  - means: interrupt
    events: [PreToolUse]
    stdout:
      hookSpecificOutput: { hookEventName: PreToolUse, permissionDecision: deny, permissionDecisionReason: "{{text}}" }
  - means: ask
    events: [PreToolUse]
    stdout:
      hookSpecificOutput: { hookEventName: PreToolUse, permissionDecision: ask, permissionDecisionReason: "{{text}}" }
  - means: continue
    events: [Stop, SubagentStop]
    stdout: *context
  - means: approve
    stdout: { hookSpecificOutput: { permissionDecision: allow } }

actions:
  start:
    - send: [SessionStart.none.startup.json]
    - send: [SessionStart.none.subdirectory.json]
    - send: [SessionStart.none.clear.json]
  subagent-start:
    - send: [SubagentStart.none.plain.json]
  prompt:
    - send: [UserPromptSubmit.none.plain.json]
  read:
    - { send: [PreToolUse.Read.plain.json], then: [PostToolUse.Read.plain.json], files: [src/a.rs] }
    - { send: [PreToolUse.Bash.cat.json], files: [src/e.rs] }
  edit:
    - { send: [PreToolUse.Edit.plain.json], then: [PostToolUse.Edit.plain.json], files: [src/a.rs], writes: two }
    - { send: [PreToolUse.Edit.after-cd.json], files: [src/k.rs] }
    - { send: [PreToolUse.Edit.subdirectory.json], files: [src/b.rs] }
    - { send: [PreToolUse.Edit.spaces-non-ascii.json], files: [docs/my notes/café 設計.md] }
    - { send: [PreToolUse.Edit.symlink.json], files: [src/a.rs], link: link.rs }
    - { send: [PreToolUse.Edit.linked-worktree.json], files: [src/a.rs], worktree: "{{repo}}-wt" }
    - { send: [PreToolUse.Edit.entered-worktree.json], files: [src/a.rs], worktree: "{{repo}}/.claude/worktrees/w1" }
    - { send: [PreToolUse.Edit.subagent.json], then: [PostToolUse.Edit.subagent.json], files: [src/i.rs], by_subagent: true }
    - { send: [PreToolUse.Write.overwrite.json], then: [PostToolUse.Write.overwrite.json], files: [src/c.rs], writes: new }
    - { send: [PreToolUse.Write.create.json], then: [PostToolUse.Write.create.json], files: [src/new/x.rs], new: [src/new/x.rs], writes: new }
    - { send: [PreToolUse.NotebookEdit.plain.json], then: [PostToolUse.NotebookEdit.plain.json], files: [nb.ipynb], writes: x = 2 }
    - { send: [PreToolUse.Bash.sed-in-place.json], then: [PostToolUse.Bash.sed-no-diff.json], files: [src/d.rs], replaces: one, writes: two }
    - { send: [PreToolUse.Bash.heredoc-create.json], then: [PostToolUse.Bash.heredoc-edit-diff.json], files: [src/new.rs], new: [src/new.rs], writes: new }
    - { send: [PreToolUse.mcp__files__write_file.server.json], files: [src/auth/session.ts], writes: cookie }
  shell:
    - { send: [PreToolUse.Bash.sed-in-place.json], then: [PostToolUse.Bash.sed-no-diff.json] }
  end-of-answer:
    - send: [PostToolBatch.none.parallel-edits.json]
  stop:
    - send: [Stop.none.first.json]
  stop-again:
    - send: [Stop.none.active.json]
  subagent-stop:
    - send: [SubagentStop.none.first.json]
  compact:
    - send: [PreCompact.none.auto.json, SubagentStop.none.compaction.json, SessionStart.none.compact.json]
    - send: [PreCompact.none.manual.json, SubagentStop.none.compaction.json, SessionStart.none.compact.json]
  other:
    - { send: [PreToolUse.mcp__forewarn__governing.plain.json], files: [src/a.rs] }
    - { send: [PostToolUse.Bash.sed-edit-diff.json], files: [src/a.rs] }
    - { send: [PostToolUse.Bash.cd-then-redirect.json], files: [src/j.rs] }
    - { send: [PostToolUseFailure.Bash.wrote-then-failed.json], files: [src/b.rs] }
    - { send: [PreToolUse.Bash.subagent-worktree.json], worktree: "{{repo}}/.claude/worktrees/agent-aec9a5a727382e5be" }
    - send: [PreToolUse.Agent.spawn.json]
    - send: [SessionEnd.none.exit.json, SessionStart.none.resume.json]
