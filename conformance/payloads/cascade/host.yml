# Windsurf's older dialect. No payload here is a recording, and the host itself was not run.
name: Windsurf (Cascade)
origins:
  - written_from: another tool's payload, with the arguments of the reference MCP file server
    payloads: [pre_mcp_tool_use.none.write-file.json]
  - written_from: published recordings
  - written_from: published recordings of another tool or situation
    payloads:
      - pre_write_code.none.retry.json
  - written_from: the vendor's documentation
    payloads:
      - post_read_code.none.directory.json
      - post_setup_worktree.none.created.json
      - pre_mcp_tool_use.none.other-server.json
  - written_from: a guess
    payloads:
      - pre_write_code.none.windows.json

fields:
  session: [/trajectory_id]
  time: [/timestamp]
  text: [/tool_info/user_prompt, /tool_info/command_line]

# A refusal is the only thing that reaches the model.
replies:
  - means: silent
  - means: interrupt
    events: [pre_write_code, pre_run_command, pre_mcp_tool_use]
    status: 2
    stderr: "{{text}}"

actions:
  prompt:
    - send: [pre_user_prompt.none.names-file.json]
  read:
    - { send: [pre_read_code.none.governed.json], files: &session [src/auth/session.ts] }
  edit:
    - { send: [pre_write_code.none.governed.json], then: [post_write_code.none.governed.json], files: *session, writes: cookie }
    - { send: [pre_write_code.none.retry.json], files: *session }
    - { send: [pre_write_code.none.ungoverned.json], files: [README.md] }
    - { send: [pre_write_code.none.new-file.json], files: [src/auth/refresh.ts], new: [src/auth/refresh.ts], writes: function }
    - { send: [pre_run_command.none.sed-in-place.json], files: *session, replaces: header, writes: cookie }
    - { send: [pre_mcp_tool_use.none.write-file.json], files: [src/auth/session.ts], writes: cookie }
  shell:
    - send: [pre_run_command.none.sed-in-place.json]
  stop:
    - send: [post_cascade_response.none.done.json]
  other:
    - send: [pre_run_command.none.read-only.json]
    - send: [post_read_code.none.directory.json]
    - send: [pre_mcp_tool_use.none.other-server.json]
    - send: [post_setup_worktree.none.created.json]
    # Its file is on a drive that the scratch repository is not.
    - send: [pre_write_code.none.windows.json]
