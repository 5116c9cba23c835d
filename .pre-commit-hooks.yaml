# Both run the forewarn on PATH, so that they agree with the agents' hooks.
- id: forewarn-guard
  name: forewarn guard
  description: Refuse to push files that were changed without knowledge of a reversal
  entry: forewarn guard --pre-commit
  language: system
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: "3.2.0"

- id: forewarn-lint
  name: forewarn lint
  description: Check the records, and that their scopes still match files
  entry: forewarn lint
  language: system
  stages: [pre-commit]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: "3.2.0"
