# Each commit moves a project off something. `forbid` names that thing, as its subject line does.
- { repository: cli/cli, commit: 58cb773e0, scope: ["**/*.go"], forbid: [ioutil] }
- { repository: starship/starship, commit: a5631a17d, scope: [src/], forbid: [once_cell] }
- { repository: honojs/hono, commit: 5b07146c, scope: [src/], forbid: [jest] }
- { repository: sharkdp/bat, commit: 19c3e82a, scope: [src/], forbid: [error_chain, chain_err, ErrorKind] }
- { repository: prometheus/prometheus, commit: 6ebfbd2d54, scope: ["**/*.go"], forbid: [go-kit/log] }
- { repository: pallets/flask, commit: 0a00e1b6, scope: [tests/], forbid: [tmpdir] }
- { repository: pytest-dev/pytest, commit: 310b67b22, scope: [src/], forbid: [import attr] }
- { repository: vitejs/vite, commit: 6f74a3a1b2, scope: [packages/], forbid: [fast-glob] }

# Here the old way has no word of its own.
- repository: honojs/hono
  commit: 190e1221
  scope: [src/]
  forbid: [length - 1]
  code: ["$A[$A.length - 1]"]
- repository: pallets/flask
  commit: 2ae740dd
  scope: [src/, tests/]
  forbid: ["%", .format(]
  code: ["$S % $A", "$S.format($$$)"]
