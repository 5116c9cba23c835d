#!/usr/bin/env bash
# Replays the conformance payloads against the Windows programs in DIR, under Wine and with Windows
# paths. The Linux FOREWARN sets each repository up, since Wine has no git.
# Usage: tests/wine.sh FOREWARN DIR
set -euo pipefail

runner=$(realpath "$1") programs=$(realpath "$2")
cd "$(dirname "${BASH_SOURCE[0]}")/.."
scratch=$(cd "$(mktemp -d)" && pwd -P)
export WINEPREFIX=$scratch/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=' TMPDIR=$scratch
trap 'wineserver --kill || true; wineserver --wait; rm -rf "$scratch"' EXIT
mkdir "$WINEPREFIX"
wineserver --persistent
wineboot --init >/dev/null 2>&1

# Rust's standard library takes its random numbers from a library that Wine 8 lacks.
library=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
[[ -e $library ]] || x86_64-w64-mingw32-gcc -shared -o "$library" -x c - -ladvapi32 <<'C'
#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) { return RtlGenRandom(data, size); }
C

# Stands in for a host on Windows: a string that is a path gets a drive and backslashes, and a path
# within a command or a patch gets a drive.
cat >"$scratch/host" <<HOST
#!/bin/sh
export WINEPREFIX='$WINEPREFIX' WINEDEBUG=-all LANG=C.UTF-8
LC_ALL=C sed -E -e 's#$scratch/#Z:&#g' -e ':path' -e 's#("Z:[^"/]*)/#\\1\\\\\\\\#' -e 't path' |
  wine "$programs/\$(basename "\$0").exe" "\$@"
HOST
chmod +x "$scratch/host"

# Wine takes a tenth of a second for each payload, so only one host gets every kind of scenario.
declare -ra for_each_host=(retry every-edit multi-file-edit every-read shell-read shell-write start
  subagent-start every-prompt late-reversal subagent-stop aborted-turn compaction other-events)
declare -ra for_one_host=(ungoverned governed reversed parallel-calls new-file flagged already-fixed
  worktree read-first bad-input byte-order-marks broken-ledger no-ledger no-repository)

replay() {
  local -r host=$1
  local program=forewarn-$host chosen=("${for_each_host[@]}") cases
  case $host in
    claude-code) chosen+=("${for_one_host[@]}") ;;
    cascade | devin) program=forewarn-windsurf ;;
    vscode) program=forewarn-copilot ;;
    opencode | pi) program=forewarn ;;
  esac
  mkdir "$scratch/$host"
  ln -s ../host "$scratch/$host/$program"
  "$runner" conformance "$scratch/$host/$program" "conformance/payloads/$host" --json --timeout 60 \
    "${chosen[@]/#/--scenario=}" >"$scratch/$host/report"
  cases=$("$runner" fields --of /cases /verdict /scenario /variant /reason <"$scratch/$host/report" | tr '\037' ' ')
  echo "$host: $(grep -c ^passed <<<"$cases") passed"
  # To find a file by its bare name, the shim asks git.
  grep -q ^passed <<<"$cases" && ! grep ^failed <<<"$cases" | grep -v bare-name
}

for folder in conformance/payloads/*/; do
  while (($(jobs -rp | wc -l) >= 3)); do sleep 1; done
  { replay "$(basename "$folder")" || touch "$scratch/failed"; } &
done
wait
[[ ! -e $scratch/failed ]]
