#!/usr/bin/env bash
# Prints the licence texts of the crates that the binaries for TARGET link. Needs jq.
# Usage: scripts/third-party-licences.sh TARGET
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

linked=$(cargo tree --locked --target "$1" --package forewarn --edges normal,no-proc-macro --prefix none --format '{p}')
cargo metadata --locked --format-version 1 --filter-platform "$1" |
  jq --raw-output --arg linked "$linked" '
    ($linked | split("\n") | map(split(" ")[:2] | join(" "))) as $names
    | .packages[]
    | select(.source and ("\(.name) v\(.version)" | IN($names[])))
    | "\(.name) \(.version), under \(.license)|\(.manifest_path | gsub("\\\\"; "/"))"' |
  while IFS='|' read -r title manifest; do
    printf '==== %s\n\n' "$title"
    for file in "${manifest%/*}"/{LICEN[CS]E,[Ll]icen[cs]e,COPYING,COPYRIGHT,NOTICE}*; do
      if [[ -f $file ]]; then
        cat "$file"
        echo
      fi
    done
  done
