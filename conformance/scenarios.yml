# What every shim must do, in no host's words. docs/conformance.md describes the format.
#
# Each scenario starts in a new repository with one commit, where the decision {{old}} governs
# src/auth/ (login.ts and session.ts) and nothing governs README.md. `reverse` replaces it by
# {{new}}, and `forbid` adds {{rule}}, which forbids the word `moment`. With `each`, the decision governs the file of the payload under test,
# and the word is the one that it writes.

- name: ungoverned
  about: An edit that no decision governs sees nothing
  steps:
    - { person: reverse }
    - { agent: edit, files: [README.md], expect: [silent] }

- name: governed
  about: A governed edit goes ahead, and the agent hears the decision once
  steps:
    - { agent: edit, files: [src/auth/login.ts], expect: [inform], hears: ["{{old}}"] }
    - { agent: edit, files: [src/auth/session.ts], expect: [silent] }

- name: governed-again
  about: Whatever a governed edit is told, the next one sees nothing
  steps:
    - { agent: edit, files: [src/auth/login.ts] }
    - { agent: edit, files: [src/auth/login.ts], expect: [silent] }

- name: reversed
  about: An edit under a reversal is refused, with the old and the new text
  steps:
    - &reverse { person: reverse }
    - &held { agent: edit, files: [src/auth/login.ts], expect: [interrupt], hears: &both ["{{old}}", "{{new}}"] }

- name: retry
  about: The repeated edit goes through
  steps:
    - *reverse
    - *held
    - &lands { agent: edit, files: [src/auth/login.ts], expect: [silent] }

- name: parallel-calls
  about: All edits of one answer are held, and all go through next time
  steps:
    - *reverse
    - agent: edit
      files: &together [src/auth/login.ts, src/auth/login.ts, src/auth/session.ts]
      expect: [interrupt]
      hears: *both
    - { agent: edit, files: *together, expect: [silent] }

- name: slow-second-edit
  about: An edit is held however long the model took to write it after the first
  steps:
    - *reverse
    - { agent: edit, files: &twice [src/auth/login.ts, src/auth/login.ts], pause: 35, expect: [interrupt], hears: *both }
    - { agent: edit, files: *twice, expect: [silent] }

- name: adjusted-retry
  about: In the answer after a refusal, any edit goes through
  marked: true
  steps:
    - *reverse
    - *held
    - { agent: edit, files: [src/auth/login.ts, src/auth/session.ts], writes: adjusted, expect: [silent] }

- name: held-twice
  about: With no mark after an answer, edits that differ are held, but one file only twice
  marked: false
  steps:
    - *reverse
    - *held
    - { agent: edit, files: [src/auth/login.ts], writes: second, expect: [interrupt], hears: *both }
    - { agent: edit, files: [src/auth/login.ts], writes: third, expect: [silent] }
    - { agent: edit, files: [src/auth/session.ts], expect: [interrupt], hears: *both }

- name: new-prompt
  about: After a new prompt, the agent has read the refusal
  steps:
    - *reverse
    - *held
    - { agent: prompt }
    - { agent: edit, files: [src/auth/session.ts], expect: [silent] }

- name: twenty-files
  about: Twenty files edited one after another cost one interruption
  steps:
    - *reverse
    - *held
    - *lands
    - { agent: edit, files: ["src/auth/part-{{n}}.ts"], times: 20, expect: [silent] }

- name: new-file
  about: A file that does not exist yet is under the reversal too
  steps:
    - *reverse
    - { agent: edit, files: [src/auth/tokens/refresh.ts], expect: [interrupt], hears: *both }

- name: flagged
  about: An edit to a file flagged before the session began is held
  given: [reverse, commit]
  steps: [*held, *lands]

- name: already-fixed
  about: A file that was changed along with the reversal is not held
  given: [reverse, fix-login, commit]
  steps:
    - { agent: edit, files: [src/auth/login.ts], expect: [inform], hears: ["{{new}}"] }

- name: worktree
  about: A reversal in the main checkout reaches a linked worktree
  in: worktree
  steps: [*reverse, *held, *lands]

- name: subagent
  about: A subagent is told although its parent already was
  steps:
    - *reverse
    - *held
    - { agent: edit, files: [src/auth/login.ts], by: subagent, expect: [interrupt], hears: *both }
    - { agent: edit, files: [src/auth/login.ts], by: subagent, expect: [silent] }

- name: another-session
  about: Each session is told for itself
  steps:
    - *reverse
    - *held
    - { agent: edit, files: [src/auth/login.ts], by: another-session, expect: [interrupt], hears: *both }

- name: every-edit
  about: Each way to edit, create, delete or move a file is held once
  each: edit
  several_files: false
  steps: &held-once
    - *reverse
    - { agent: edit, expect: [interrupt], hears: *both }
    - { agent: edit, expect: [silent] }

- name: multi-file-edit
  about: An edit of several files is held for any one of them
  each: edit
  several_files: true
  steps: *held-once

- name: read-first
  about: An agent that reads the file is told then, and is not interrupted
  marked: true
  steps:
    - *reverse
    - &reads { agent: read, files: [src/auth/login.ts], expect: [inform], hears: *both }
    - *lands

- name: read-then-held
  about: With no mark after an answer, the edit after a read may be part of it, and is held
  marked: false
  steps: [*reverse, *reads, *held, *lands]

- name: every-read
  about: No read is refused
  each: read
  steps:
    - *reverse
    - { agent: read, expect: [silent, inform] }

- name: shell-read
  about: A plain read in the shell is told like any other
  steps:
    - *reverse
    - { agent: shell, text: "sed -n 1,20p src/auth/login.ts", expect: [inform], hears: *both }

- name: shell-write
  about: A shell command is held for what it writes, not for what it mentions
  steps:
    - *reverse
    - { agent: shell, text: 'git commit -m "a > src/auth/b"', expect: [silent] }
    - { agent: shell, text: &sed "cd src && sed -i s/a/b/ auth/login.ts", expect: [interrupt], hears: *both }
    - { agent: shell, text: *sed, changes: [src/auth/login.ts], expect: [silent] }

- name: shell-redirect
  about: A redirect into a file is held
  steps:
    - *reverse
    - { agent: shell, text: &redirect "echo x > src/auth/login.ts", expect: [interrupt], hears: *both }
    - { agent: shell, text: *redirect, expect: [silent] }

- name: shell-rm
  about: Deleting a file in the shell is held
  steps:
    - *reverse
    - { agent: shell, text: &rm "rm src/auth/login.ts", expect: [interrupt], hears: *both }
    - { agent: shell, text: *rm, expect: [silent] }

- name: shell-tee
  about: A write through tee is held
  steps:
    - *reverse
    - { agent: shell, text: &tee "echo x | tee -a src/auth/login.ts", expect: [interrupt], hears: *both }
    - { agent: shell, text: *tee, expect: [silent] }

- name: script
  about: A governed file that a script changed is reported afterwards
  steps:
    - agent: shell
      text: node scripts/codemod.js
      changes: [src/auth/login.ts]
      expect: [inform]
      hears: ["{{old}}", src/auth/login.ts]

- name: forbidden-line
  about: A line that a decision forbids is refused although the agent was told, and a compliant edit lands
  given: &forbidden [forbid, commit]
  steps:
    - &told { agent: edit, files: [src/auth/session.ts] }
    - *told
    - &breach { agent: edit, files: [src/auth/login.ts], writes: moment(), expect: [interrupt], hears: ["{{rule}}", moment()] }
    - { agent: edit, files: [src/auth/login.ts], writes: format(), expect: [silent] }

- name: forbidden-every-edit
  about: Each way to write a forbidden line is refused
  each: edit
  with_text: true
  given: *forbidden
  steps:
    - { agent: edit, expect: [interrupt], hears: ["{{rule}}", forbid] }

- name: forbidden-in-shell
  about: So is a shell command whose text shows one
  given: *forbidden
  steps:
    - *told
    - *told
    - { agent: shell, text: "echo 'moment()' >> src/auth/login.ts", expect: [interrupt], hears: ["{{rule}}", moment()] }
    - { agent: shell, text: "echo 'format()' >> src/auth/login.ts", expect: [silent] }

- name: forbidden-by-script
  about: A forbidden line that a script wrote is reported afterwards
  given: *forbidden
  steps:
    - *told
    - agent: shell
      text: node scripts/codemod.js
      changes: [src/auth/login.ts]
      writes: moment()
      expect: [inform]
      hears: ["{{rule}}", moment()]

- name: forbidden-repeat-asks
  about: The same call again is for the user to allow
  asks: true
  given: *forbidden
  steps:
    - *breach
    - { agent: edit, files: [src/auth/login.ts], writes: moment(), expect: [ask], hears: ["{{rule}}"] }

- name: forbidden-repeat-passes
  about: With no permission prompt, the same call again passes, and is reported when the turn ends
  asks: false
  given: *forbidden
  steps:
    - *breach
    - { agent: edit, files: [src/auth/login.ts], writes: moment(), expect: [silent, inform] }
    - { agent: stop, expect: [continue], hears: ["{{rule}}", moment()] }

- name: start
  about: A session starts with the goal; the summary is no warning
  each: start
  given: [reverse, commit]
  steps:
    - { agent: start, expect: [inform], hears: ["{{goal}}"] }
    - *held

- name: subagent-start
  about: A subagent starts with the goal
  steps:
    - { agent: subagent-start, expect: [inform], hears: ["{{goal}}"] }

- name: prompt
  about: A prompt that names a file brings its decisions
  steps:
    - { agent: prompt, text: "Tidy up src/auth/login.ts", expect: [inform], hears: ["{{old}}"] }

- name: every-prompt
  about: No prompt is thrown away
  each: prompt
  steps:
    - *reverse
    - { agent: prompt, expect: [silent, inform] }

- name: late-reversal
  about: A reversal after the last edit keeps the turn going once
  each: stop
  steps:
    - &edits { agent: edit, files: [src/auth/login.ts] }
    - *reverse
    - { agent: stop, expect: [continue], hears: ["{{old}}", "{{new}}", src/auth/login.ts] }
    - { agent: stop-again, expect: [silent] }
    - { agent: stop, expect: [silent] }

- name: subagent-stop
  about: A subagent is kept going in the same way
  steps:
    - { agent: edit, files: [src/auth/login.ts], by: subagent }
    - *reverse
    - { agent: subagent-stop, by: subagent, expect: [continue], hears: *both }

- name: quiet-stop
  about: A turn with nothing to report just ends
  steps:
    - *edits
    - { agent: stop, expect: [silent] }

- name: aborted-turn
  about: A turn that the user aborted is not kept going
  steps:
    - *edits
    - *reverse
    - { agent: abort, expect: [silent] }

- name: compaction
  about: After a compaction the agent is told again
  each: compact
  steps:
    - *reverse
    - *held
    - *lands
    - { agent: compact, expect: [silent, inform] }
    - { agent: edit, files: [src/auth/session.ts], expect: [interrupt], hears: *both }

- name: other-events
  about: Events and tools that change no file are never refused
  each: other
  steps:
    - *reverse
    - { agent: other, expect: [silent, inform] }

- name: thousand-decisions
  about: Among 1,000 decisions the reversal is told, within the host's cap
  steps:
    - *reverse
    - { person: add-thousand-decisions }
    - *held

- name: bad-input
  about: Nothing, garbage and broken JSON get the host's no-op
  steps:
    - *reverse
    - { agent: edit, files: [src/auth/login.ts], input: empty, expect: [silent] }
    - { agent: edit, files: [src/auth/login.ts], input: garbage, expect: [silent] }
    - { agent: edit, files: [src/auth/login.ts], input: truncated, expect: [silent] }
    - { agent: edit, files: [src/auth/login.ts], input: not-an-object, expect: [silent] }
    - { agent: edit, files: [src/auth/session.ts], expect: [interrupt], hears: *both }

- name: byte-order-marks
  about: A payload that came through PowerShell gets its warning
  steps:
    - *reverse
    - { agent: edit, files: [src/auth/login.ts], input: byte-order-marks, expect: [interrupt], hears: *both }

- name: open-stdin
  about: A payload whose stdin stays open gets its warning
  steps:
    - *reverse
    - { agent: edit, files: [src/auth/login.ts], input: left-open, expect: [interrupt], hears: *both }

- name: huge-payload
  about: A payload of 50 MB gets its warning
  steps:
    - *reverse
    - { agent: edit, files: [src/auth/login.ts], input: fifty-megabytes, expect: [interrupt], hears: *both }

- name: broken-ledger
  about: A ledger that cannot be read is reported once, and blocks nothing
  steps:
    - { person: break-ledger }
    - { agent: edit, files: [src/auth/login.ts], expect: [inform], hears: [.trailstone/decisions.yml] }
    - *lands

- name: no-ledger
  about: A repository that has not opted in sees nothing
  in: repository-without-ledger
  steps: [*lands]

- name: no-repository
  about: A folder that is no repository sees nothing
  in: no-repository
  steps: [*lands]
