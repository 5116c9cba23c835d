#!/bin/sh
# Lints and type-checks the page's scripts and styles. Needs Node.js. With --write, formats them too.
set -eu
cd "$(dirname "$0")"
npx --yes @biomejs/biome@2.6.12 check --error-on-warnings "$@" assets
npx --yes --package typescript@7.1.2 tsc --allowJs --checkJs --strict --noEmit \
  --target es2022 assets/*.js
