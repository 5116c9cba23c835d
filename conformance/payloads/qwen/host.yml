name: Qwen Code
origins:
  - recorded: 0.24.4

environment: { QWEN_PROJECT_DIR: "{{repo}}", CLAUDE_PROJECT_DIR: "{{repo}}" }
fields:
  session: [/session_id]
  call: [/tool_use_id]
  time: [/timestamp]
  text: [/prompt, /tool_input/command]
subagent: { agent_id: general-purpose-call_7 }

replies:
  - means: silent
  - means: inform
    events: [SessionStart, UserPromptSubmit, PostToolUse, PostToolUseFailure]
    stdout:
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
    stdout: { decision: block, reason: "{{text}}" }
  - means: approve
    stdout: { hookSpecificOutput: { permissionDecision: allow } }

actions:
  start:
    - send: [SessionStart.none.startup.json]
  prompt:
    - send: [UserPromptSubmit.none.plain.json]
  read:
    - { send: [PostToolUse.read_file.plain.json], files: &session [src/auth/session.ts] }
  edit:
    - { send: [PreToolUse.edit.plain.json], then: [PostToolUse.edit.plain.json], files: *session, writes: cookie }
    - { send: [PreToolUse.write_file.new.json], then: [PostToolUse.write_file.new.json], files: [src/auth/login.ts], new: [src/auth/login.ts], writes: new }
    - { send: [PreToolUse.write_file.subagent.json], files: [src/db.ts], new: [src/db.ts], by_subagent: true }
    - { send: [PreToolUse.run_shell_command.sed.json], files: *session, replaces: cookie, writes: token }
  shell:
    - { send: [PreToolUse.run_shell_command.sed.json], then: [PostToolUse.run_shell_command.sed.json] }
  end-of-answer:
    - send: [PostToolBatch.none.one-read.json, UserPromptSubmit.none.tool-results.json]
  stop:
    - send: [Stop.none.first.json]
  stop-again:
    - send: [Stop.none.active.json]
  subagent-stop:
    - send: [SubagentStop.none.first.json]
