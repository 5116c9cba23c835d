#!/usr/bin/env bash
# Checks the scripts and the workflows. Needs shellcheck, actionlint, ruff and mypy, which
# `.ci/run scripts` installs.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

git ls-files -z '*.sh' '*/run' | xargs -0 shellcheck --external-sources
actionlint .github/workflows/*.yml examples/shim/conformance.yml
ruff format --no-cache --check scripts examples/shim
ruff check --no-cache scripts examples/shim
mypy --strict --cache-dir /dev/null scripts examples/shim
