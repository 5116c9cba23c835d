#!/usr/bin/env bash
# Checks the scripts and the workflows. Needs shellcheck and actionlint.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

shellcheck scripts/*.sh
actionlint .github/workflows/*.yml
