name: Copilot CLI
origins:
  - written_from: another tool's payload, with the arguments of the reference MCP file server
    payloads: [preToolUse.files-write_file.server.json]
  - recorded: 1.0.102

arguments: ["{{event}}"]
environment: { COPILOT_CLI: "1", COPILOT_PROJECT_DIR: "{{repo}}", CLAUDE_PROJECT_DIR: "{{repo}}" }
fields:
  session: [/sessionId]
  time: [/timestamp]
  text: [/prompt, /toolArgs/command]
subagent:
  sessionId: ce01c9dc-26e2-40b1-8346-21eaf8806b50
  agentId: ce01c9dc-26e2-40b1-8346-21eaf8806b50
  agentType: general-purpose
  parentAgentId: 436051b8-9692-453c-b7c7-2d8cd6cb5d63
max_bytes: 10000
stamps_answers: true

replies:
  - means: silent
  - means: inform
    events: [sessionStart, subagentStart, userPromptSubmitted, preToolUse, postToolUse, postToolUseFailure]
    stdout: { additionalContext: "{{text}}" }
  - means: interrupt
    events: [preToolUse]
    stdout: { permissionDecision: deny, permissionDecisionReason: "{{text}}" }
  - means: continue
    events: [agentStop]
    stdout: { decision: block, reason: "{{text}}" }
  - means: approve
    stdout: { permissionDecision: allow }

actions:
  start:
    - send: [sessionStart.none.new.json]
  subagent-start:
    - send: [subagentStart.none.basic.json]
  prompt:
    - send: [userPromptSubmitted.none.prompt.json]
  read:
    - { send: [preToolUse.view.basic.json], then: [postToolUse.view.basic.json], files: [src/auth/session.ts] }
  edit:
    - { send: [preToolUse.edit.basic.json], then: [postToolUse.edit.basic.json], files: [src/auth/session.ts], writes: cookie }
    - { send: [preToolUse.edit.subagent.json], files: [src/db.ts], by_subagent: true }
    - { send: [preToolUse.create.new.json], then: [postToolUse.create.new.json], files: [src/auth/login.ts], new: [src/auth/login.ts], writes: function }
    - send: [preToolUse.apply_patch.multi.json]
      then: [postToolUse.apply_patch.multi.json]
      files: [src/auth/session.ts, src/auth/login.ts, src/legacy.ts, src/db.ts, src/pool.ts]
      new: [src/auth/login.ts, src/pool.ts]
    - { send: [preToolUse.bash.sed.json], then: [postToolUse.bash.sed.json], files: [src/auth/session.ts], replaces: cookie, writes: redis }
    - { send: [preToolUse.files-write_file.server.json], files: [src/auth/session.ts], writes: cookie }
  shell:
    - { send: [preToolUse.bash.sed.json], then: [postToolUse.bash.sed.json] }
  stop:
    - send: [agentStop.none.first.json]
  # No recording has `stop_hook_active` set, so the shim has to remember for itself.
  stop-again:
    - send: [agentStop.none.first.json]
  subagent-stop:
    - send: [agentStop.none.subagent.json]
  compact:
    - send: [preCompact.none.manual.json]
  other:
    - send: [postToolUseFailure.edit.no-match.json]
    # The same edits as they reach the repository's Claude Code hooks, which this host runs too.
    - send: [PreToolUse.Edit.claude-config.json]
    - send: [PreToolUse.Edit.claude-config-patch.json]
