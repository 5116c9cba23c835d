# What the plugin sends to `forewarn hook`. The plugin itself is run by the real-host tests.
name: OpenCode
origins:
  - recorded: 1.19.5

arguments: [hook]
fields:
  session: [/session]
  call: [/tool/id]
  text: [/prompt, /tool/input/command]
subagent: { agent: ses_child }

replies:
  - means: silent
    stdout: { version: 1, action: silent }
  - means: silent
    stdout: { version: 1, action: silent, error: "{{any}}" }
  - means: inform
    events: [start, prompt, after-tool]
    stdout: { version: 1, action: inform, text: "{{text}}" }
  - means: interrupt
    events: [before-tool]
    stdout: { version: 1, action: interrupt, text: "{{text}}" }
  - means: continue
    events: [turn-end]
    stdout: { version: 1, action: continue, text: "{{text}}" }

actions:
  start:
    - send: [start.none.plain.json]
  prompt:
    - send: [prompt.none.plain.json]
  read:
    - { send: [before-tool.read.plain.json], then: [after-tool.read.plain.json], files: &session [src/auth/session.ts] }
  edit:
    - { send: [before-tool.edit.plain.json], then: [after-tool.edit.plain.json], files: *session, writes: cookie }
    - { send: [before-tool.write.new.json], then: [after-tool.write.new.json], files: [src/auth/login.ts], new: [src/auth/login.ts], writes: new }
    - { send: [before-tool.bash.sed.json], files: *session, replaces: cookie, writes: token }
    - { send: [before-tool.write.subagent.json], files: [src/db.ts], new: [src/db.ts], by_subagent: true }
  shell:
    - { send: [before-tool.bash.sed.json], then: [after-tool.bash.sed.json] }
  end-of-answer:
    - send: [batch-end.none.plain.json]
  stop:
    - send: [turn-end.none.plain.json]
  stop-again:
    - send: [turn-end.none.plain.json]
  other:
    - send: [before-tool.task.plain.json, start.none.subagent.json]
