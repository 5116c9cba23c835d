# No payload here is a recording, and VS Code itself was not run.
name: VS Code
origins:
  - written_from: the vendor's source code

arguments: ["{{event}}"]
fields:
  session: [/session_id]
  call: [/tool_use_id]
  time: [/timestamp]
  text: [/prompt, /tool_input/command]

replies:
  - means: silent
  - means: inform
    events: [SessionStart, UserPromptSubmit, PreToolUse, PostToolUse]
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
    events: [Stop]
    stdout:
      hookSpecificOutput: { hookEventName: Stop, decision: block, reason: "{{text}}" }
  - means: approve
    stdout: { hookSpecificOutput: { permissionDecision: allow } }

actions:
  start:
    - send: [SessionStart.none.new.json]
  prompt:
    - send: [UserPromptSubmit.none.plain.json]
  read:
    - { send: [PreToolUse.read_file.plain.json], files: &session [src/auth/session.ts] }
  edit:
    - send: [PreToolUse.replace_string_in_file.plain.json]
      then: [PostToolUse.replace_string_in_file.plain.json]
      files: *session
      writes: cookie
    - { send: [PreToolUse.create_file.new.json], files: [src/auth/refresh.ts], new: [src/auth/refresh.ts], writes: new }
    - { send: [PreToolUse.insert_edit_into_file.plain.json], files: *session }
    - { send: [PreToolUse.multi_replace_string_in_file.two-files.json], files: [src/auth/session.ts, README.md] }
    - { send: [PreToolUse.apply_patch.update.json], files: *session, writes: new }
    - { send: [PreToolUse.edit_notebook_file.edit.json], files: [src/nb.ipynb], writes: x = 2 }
    - { send: [PreToolUse.run_in_terminal.sed.json], files: *session, replaces: jwt, writes: token }
  shell:
    - { send: [PreToolUse.run_in_terminal.sed.json], then: [PostToolUse.run_in_terminal.sed.json] }
  stop:
    - send: [Stop.none.first.json]
  stop-again:
    - send: [Stop.none.active.json]
  other:
    - send: [PreToolUse.grep_search.plain.json]
    - send: [PreToolUse.runSubagent.plain.json]
