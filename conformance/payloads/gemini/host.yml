name: Gemini CLI
origins:
  - written_from: another tool's payload, with the arguments of the reference MCP file server
    payloads: [BeforeTool.mcp_files_write_file.server.json]
  - recorded: 0.72.0

environment: { GEMINI_PROJECT_DIR: "{{repo}}", CLAUDE_PROJECT_DIR: "{{repo}}" }
fields:
  session: [/session_id]
  time: [/timestamp]
  text: [/prompt, /tool_input/command]

replies:
  - means: silent
  - means: inform
    events: [SessionStart, BeforeAgent, AfterTool]
    stdout:
      hookSpecificOutput: { hookEventName: "{{event}}", additionalContext: "{{text}}" }
  - means: interrupt
    events: [BeforeTool]
    stdout: { decision: deny, reason: "{{text}}" }
  - means: continue
    events: [AfterAgent]
    stdout: { decision: deny, reason: "{{text}}" }
  - means: approve
    stdout: { decision: allow }

actions:
  start:
    - send: [SessionStart.none.startup.json]
  prompt:
    - send: [BeforeAgent.none.prompt.json]
    - send: [BeforeAgent.none.stop-reason.json]
  read:
    - { send: [BeforeTool.read_file.basic.json], then: [AfterTool.read_file.basic.json], files: [src/auth/session.ts] }
  edit:
    - { send: [BeforeTool.replace.basic.json], then: [AfterTool.replace.basic.json], files: [src/auth/session.ts], writes: cookie }
    - { send: [BeforeTool.replace.bare-name.json], files: [src/auth/login.ts], writes: async }
    - { send: [BeforeTool.replace.subagent.json], files: [src/db.ts] }
    - { send: [BeforeTool.write_file.new.json], then: [AfterTool.write_file.new.json], files: [src/auth/login.ts], new: [src/auth/login.ts], writes: function }
    - { send: [BeforeTool.run_shell_command.sed.json], then: [AfterTool.run_shell_command.sed.json], files: [src/auth/session.ts], replaces: cookie, writes: redis }
    - { send: [BeforeTool.mcp_files_write_file.server.json], files: [src/auth/session.ts], writes: cookie }
  shell:
    - { send: [BeforeTool.run_shell_command.sed.json], then: [AfterTool.run_shell_command.sed.json] }
  end-of-answer:
    - send: [BeforeModel.none.request.json]
  stop:
    - send: [AfterAgent.none.first.json]
  stop-again:
    - send: [AfterAgent.none.continued.json]
  compact:
    - send: [PreCompress.none.manual.json]
  other:
    # Despite its name, this fires before every request to the model.
    - send: [PreCompress.none.auto.json]
    - send: [AfterTool.replace.failed.json]
    - send: [SessionEnd.none.exit.json, SessionStart.none.resume.json]
