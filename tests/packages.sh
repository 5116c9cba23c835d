#!/usr/bin/env bash
# Installs the packages in DIR in each way that the manual names: offline, outside the checkout,
# with a scratch home, and with no Rust. Needs npm, uv and pipx. Usage: tests/packages.sh DIR
set -euo pipefail
shopt -s inherit_errexit

dist=$(cd "$1" && pwd)
scratch=$(cd "$(mktemp -d)" && pwd -P)
trap 'rm -rf "$scratch"' EXIT
trap 'echo "FAILED in ${way:-the set-up}, line $LINENO: $BASH_COMMAND" >&2' ERR
set -E
npm_file=$(echo "$dist"/*.tgz) wheel=$(echo "$dist"/*.whl)

# A hook gets only `plain`, which has neither Node.js nor Python.
mkdir "$scratch/plain" "$scratch/managers"
for name in git sh cat env uname dirname; do ln -s "$(command -v "$name")" "$scratch/plain"; done
for name in npm npx uv uvx pipx; do ln -s "$(command -v "$name")" "$scratch/managers"; done
ln -s "$(node -p process.execPath)" "$scratch/managers/node"
ln -s "$(python3 -c 'import os, sys; print(os.path.realpath(sys.executable))')" "$scratch/managers/python3"

with_path() {
  env -i PATH="$1" HOME="$home" FOREWARN_FETCH=0 GIT_CONFIG_NOSYSTEM=1 \
    npm_config_offline=true npm_config_prefix="$home/.local" npm_config_update_notifier=false \
    UV_OFFLINE=1 PIP_NO_INDEX=1 "${@:2}"
}
managed() { with_path "$scratch/managers:$scratch/plain" "$@"; }
plain() { with_path "$home/.local/bin:$scratch/plain" "$@"; }

# A new home and a new repository.
begin() {
  way=$1 home="$scratch/$1/a home"
  echo "$way"
  mkdir -p "$home" "$scratch/$way/repo"
  cd "$scratch/$way/repo"
  plain git config --global user.name Dana
  plain git config --global user.email dana@example.com
  plain git init --quiet --initial-branch=main
  echo one >a.ts
}

# Reverses a rule for a.ts. The arguments start forewarn.
reverse() {
  "$@" init
  "$@" decide "Use JWT" --scope a.ts
  plain git add --all
  plain git commit --message Start
  "$@" reverse JWT "Use cookies"
  plain git commit --all --message Reverse
} >/dev/null

# Runs the command in a Claude Code config as that host would.
assert_hook_warns() {
  local command reply
  command=$(node -p 'require(process.argv[1]).hooks.PreToolUse[0].hooks[0].command' "$1")
  reply=$(plain sh -c "$command" <<<'{"session_id": "s", "cwd": "'"$PWD"'", "hook_event_name": "PreToolUse",
    "tool_name": "Edit", "tool_use_id": "t", "tool_input": {"file_path": "'"$PWD"'/a.ts"}}')
  [[ $reply == *'"deny"'* && $reply == *'Use cookies'* ]]
}

installed() {
  begin "$1"
  managed "${@:2}" >"$scratch/log" 2>&1 || { cat "$scratch/log" && false; }
  [[ $(plain forewarn demo) == *'this edit was not made'* ]]
  reverse plain forewarn
  plain forewarn install claude-code >/dev/null
  assert_hook_warns "$PWD/.claude/settings.json"
}

run_once() {
  begin "$1"
  [[ $(managed "${@:2}" demo) == *'this edit was not made'* ]]
  reverse managed "${@:2}"
  managed "${@:2}" install --user claude-code >/dev/null
  [[ $(managed "${@:2}" install codex) == *"$home/.local/share/forewarn/bin on the PATH"* ]]
  rm -rf "$home/.npm" "$home/.cache" "$home/Library" "$home/.local/pipx"
  assert_hook_warns "$home/.claude/settings.json"
  grep -qF "$home/.local/share/forewarn/bin/forewarn" .git/hooks/pre-push
}

installed npm npm install --global "$npm_file"
installed pipx pipx install "$wheel"
installed uv uv tool install "$wheel"
run_once npx npx --yes --package "$npm_file" forewarn
run_once uvx uvx --quiet --from "$wheel" forewarn
run_once pipx-run pipx run --quiet --spec "$wheel" forewarn
