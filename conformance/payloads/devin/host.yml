# Windsurf's current dialect. No payload here is a recording, and the host itself was not run.
name: Windsurf (Devin)
origins:
  - written_from: another tool's payload, with the arguments of the reference MCP file server
    payloads: [PreToolUse.mcp__files__write_file.server.json]
  - written_from: published recordings
  - written_from: published recordings of another tool or situation
    payloads:
      - PreToolUse.edit.retry.json
  - written_from: the vendor's documentation
    payloads:
      - PostCompaction.none.no-summary.json
      - Stop.none.already-continued.json
  - written_from: other people's descriptions
    payloads:
      - PreToolUse.exec.workdir.json
  - written_from: a guess
    payloads:
      - PreToolUse.apply_patch.string-move.json
      - PreToolUse.apply_patch.two-files.json
      - PreToolUse.edit.relative-path.json
      - PreToolUse.notebook_edit.governed.json

environment: { DEVIN_PROJECT_DIR: "{{repo}}", CLAUDE_PROJECT_DIR: "{{repo}}" }
fields:
  session: [/session_id]
  call: [/tool_use_id]
  text: [/prompt, /tool_input/command]

replies:
  - means: silent
  - means: inform
    events: [SessionStart, UserPromptSubmit, PostToolUse]
    stdout:
      hookSpecificOutput: { hookEventName: "{{event}}", additionalContext: "{{text}}" }
  - means: interrupt
    events: [PreToolUse]
    stdout: { decision: block, reason: "{{text}}" }
  - means: continue
    events: [Stop]
    stdout: { decision: block, reason: "{{text}}" }
  - means: approve
    stdout: { decision: approve }

actions:
  start:
    - send: [SessionStart.none.startup.json]
  prompt:
    - send: [UserPromptSubmit.none.names-file.json]
  read:
    - { send: [PostToolUse.read.governed.json], files: &session [src/auth/session.ts] }
  edit:
    - { send: [PreToolUse.edit.governed.json], then: [PostToolUse.edit.governed.json], files: *session, writes: cookie }
    - { send: [PreToolUse.edit.retry.json], then: [PostToolUse.edit.governed.json], files: *session }
    - { send: [PreToolUse.edit.relative-path.json], files: *session }
    - { send: [PreToolUse.edit.ungoverned.json], files: [README.md] }
    - { send: [PreToolUse.write.new-file.json], files: [src/auth/refresh.ts], new: [src/auth/refresh.ts], writes: function }
    - { send: [PreToolUse.notebook_edit.governed.json], files: [src/auth/tokens.ipynb], writes: ttl }
    - { send: [PreToolUse.apply_patch.two-files.json], files: [README.md, src/auth/session.ts] }
    - { send: [PreToolUse.apply_patch.string-move.json], files: [src/auth/session.ts, src/web/session.ts], new: [src/web/session.ts] }
    - { send: [PreToolUse.exec.sed-in-place.json], files: *session, replaces: header, writes: cookie }
    - { send: [PreToolUse.exec.workdir.json], files: *session }
    - { send: [PreToolUse.mcp__files__write_file.server.json], files: [src/auth/session.ts], writes: cookie }
  shell:
    - { send: [PreToolUse.exec.sed-in-place.json], then: [PostToolUse.exec.script.json] }
  stop:
    - send: [Stop.none.first.json]
  stop-again:
    - send: [Stop.none.already-continued.json]
  compact:
    - send: [PostCompaction.none.no-summary.json]
  other:
    - send: [PreToolUse.grep.has-path.json]
    - send: [PreToolUse.run_subagent.background.json]
