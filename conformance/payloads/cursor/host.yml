# No payload here is a recording, and Cursor itself was not run.
name: Cursor
origins:
  - written_from: another tool's payload, with the arguments of the reference MCP file server
    payloads: [preToolUse.MCP_write_file.server.json]
  - written_from: published recordings
  - written_from: published recordings of another tool or situation
    payloads:
      - postToolUseFailure.Write.denied.json
      - preToolUse.Write.retry.json
      - preToolUse.Write.subagent.json
  - written_from: the vendor's documentation
    payloads:
      - preToolUse.Write.multi-root.json
      - stop.none.after-followup.json
      - workspaceOpen.none.no-session.json
  - written_from: other people's descriptions
    payloads:
      - preToolUse.ApplyPatch.two-files.json
      - preToolUse.Shell.subdirectory.json
      - preToolUse.Write.no-roots.json
      - preToolUse.Write.windows.json
  - written_from: a guess
    payloads:
      - preToolUse.ApplyPatch.string-move.json
      - preToolUse.StrReplace.path-key.json

environment: { CURSOR_PROJECT_DIR: "{{repo}}", CLAUDE_PROJECT_DIR: "{{repo}}" }
fields:
  session: [/conversation_id, /session_id]
  call: [/tool_use_id]
  text: [/prompt, /tool_input/command]
subagent:
  conversation_id: cccccccc-0000-4000-8000-000000000002
  generation_id: cccccccc-0000-4000-8000-000000000002
  session_id: cccccccc-0000-4000-8000-000000000002
max_characters: 10000

replies:
  - means: silent
    stdout: {}
  - means: inform
    events: [sessionStart, postToolUse]
    stdout: { additional_context: "{{text}}" }
  - means: inform
    events: [beforeSubmitPrompt]
    stdout: { continue: true, additional_context: "{{text}}" }
  # Published recordings show `user_message` reaching the model, and `agent_message` getting lost.
  - means: interrupt
    events: [preToolUse]
    stdout: { permission: deny, user_message: "{{text}}", agent_message: "{{any}}" }
  - means: continue
    events: [stop]
    stdout: { followup_message: "{{text}}" }
  - means: approve
    stdout: { permission: allow }

actions:
  start:
    - send: [sessionStart.none.terminal.json]
    - send: [sessionStart.none.editor.json]
  prompt:
    - send: [beforeSubmitPrompt.none.names-file.json]
  read:
    - { send: [postToolUse.Read.plain.json], files: &session [src/auth/session.ts] }
  edit:
    # An edit begins with a hidden read. The model has no turn in between, so that is no warning.
    - send:
        - preToolUse.Read.before-write.json
        - beforeReadFile.none.before-write.json
        - postToolUse.Read.before-write.json
        - preToolUse.Write.existing.json
      then: [afterFileEdit.none.existing.json, postToolUse.Write.existing.json]
      if_refused: [postToolUseFailure.Write.denied.json]
      files: *session
      writes: cookie
    - send: [postToolUseFailure.Read.new-file.json, preToolUse.Write.new-file.json]
      files: [src/auth/refresh.ts]
      new: [src/auth/refresh.ts]
    - { send: [preToolUse.Write.retry.json], files: *session }
    - { send: [preToolUse.Write.ungoverned.json], files: [README.md] }
    - { send: [preToolUse.Write.multi-root.json], files: *session }
    - { send: [preToolUse.Write.no-roots.json], files: *session }
    - { send: [preToolUse.Write.subagent.json], files: *session, by_subagent: true }
    - { send: [preToolUse.Delete.governed.json], files: *session }
    - { send: [preToolUse.StrReplace.path-key.json], files: *session, writes: cookie }
    - { send: [preToolUse.ApplyPatch.two-files.json], files: [README.md, src/auth/session.ts] }
    - { send: [preToolUse.ApplyPatch.string-move.json], files: [src/auth/session.ts, src/web/session.ts], new: [src/web/session.ts] }
    - { send: [preToolUse.Shell.sed-in-place.json, beforeShellExecution.none.sed-in-place.json], files: *session, replaces: header, writes: cookie }
    - { send: [preToolUse.Shell.subdirectory.json], files: *session }
    - { send: [preToolUse.MCP_write_file.server.json], files: [src/auth/session.ts], writes: cookie }
  shell:
    - { send: [preToolUse.Shell.read-only.json], then: [postToolUse.Shell.script.json] }
  stop:
    - send: [stop.none.completed.json]
  stop-again:
    - send: [stop.none.after-followup.json]
  abort:
    - send: [stop.none.aborted.json]
  compact:
    - send: [preCompact.none.manual.json]
  other:
    - send: [preToolUse.Shell.read-only.json]
    - send: [preToolUse.Grep.pattern.json]
    - send: [workspaceOpen.none.no-session.json]
    # Its file is on a drive that the scratch repository is not.
    - send: [preToolUse.Write.windows.json]
