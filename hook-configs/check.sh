#!/bin/sh
# Lints the plugins, and checks them against their hosts' own types, which the real-host tests
# install. With --write, formats them too.
set -eu
cd "$(dirname "$0")"
hosts=${FOREWARN_HOSTS:-${CARGO_TARGET_DIR:-$PWD/../target}/tmp/hosts}
"$hosts/node_modules/.bin/biome" check --error-on-warnings --indent-style=space --line-width=100 "$@" ./*/forewarn.ts
for host in opencode pi; do
  cp "$host/forewarn.ts" "$hosts/$host.mts"
done
cd "$hosts"
node_modules/.bin/tsc --strict --noEmit --skipLibCheck --target es2022 --module nodenext --types node opencode.mts pi.mts
