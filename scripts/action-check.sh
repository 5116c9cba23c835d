#!/usr/bin/env bash
# The GitHub Action's second step: annotates the flags, writes the job summary, and exits as
# `forewarn stale` does.
set -uo pipefail

# actions/checkout does not record which branch is the default.
if [[ -n ${DEFAULT_BRANCH:-} ]] && git show-ref --quiet --verify "refs/remotes/origin/$DEFAULT_BRANCH"; then
  git symbolic-ref refs/remotes/origin/HEAD "refs/remotes/origin/$DEFAULT_BRANCH"
fi

if [[ -n ${INPUT_BASE:-} ]]; then
  base=$INPUT_BASE
elif [[ -n ${GITHUB_BASE_REF:-} ]]; then
  base=origin/$GITHUB_BASE_REF
elif [[ -n ${MERGE_QUEUE_BASE:-} ]]; then
  base=origin/${MERGE_QUEUE_BASE#refs/heads/}
elif [[ ${GITHUB_REF_TYPE:-} == branch && -n ${DEFAULT_BRANCH:-} && $GITHUB_REF_NAME != "$DEFAULT_BRANCH" ]]; then
  base=origin/$DEFAULT_BRANCH
else
  base=
fi

declare -a stale=(forewarn stale)
if [[ -n $base && ${INPUT_ALL:-} != true ]]; then
  stale+=("--changed=$base")
fi

# Exit status 1 only repeats that something is flagged.
write() {
  "${stale[@]}" --format "$1" 2>/dev/null || (($? == 1))
}

"${stale[@]}" --format github
declare -ri status=$?
if ((status > 1)); then
  advice="The log says why."
  if [[ $(git rev-parse --is-shallow-repository) == true ]]; then
    advice="The checkout is shallow; give it fetch-depth: 0."
  fi
  echo "::error title=forewarn::Nothing was checked. $advice"
  exit "$status"
fi
write markdown >>"$GITHUB_STEP_SUMMARY" || exit 2
if [[ -n ${INPUT_SARIF:-} ]]; then
  write sarif >"$INPUT_SARIF" || exit 2
fi
exit "$status"
