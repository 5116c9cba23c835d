#!/usr/bin/env bash
# The GitHub Action's second step: annotates the flags, writes the job summary, tells the pull
# requests, and exits as `forewarn stale` does.
set -uo pipefail

# No program that this starts inherits the token.
declare -r token=${INPUT_TOKEN:-}
unset INPUT_TOKEN
scratch=$(mktemp -d) || exit 2
trap 'rm -rf "$scratch"' EXIT
# shellcheck source=scripts/action-forge.sh
source "$(dirname "${BASH_SOURCE[0]}")/action-forge.sh"

unchecked() {
  echo "::error title=forewarn::Nothing was checked. $1"
  exit 2
}

# In a container, the checkout is another user's, and actions/checkout vouches for it only to itself.
if [[ $(git rev-parse 2>&1) == *safe.directory* ]]; then
  top=$(pwd -P)
  while [[ -n $top && ! -e $top/.git ]]; do top=${top%/*}; done
  git config --global --add safe.directory "$top"
  git config --global --add safe.directory "$top/.git"
fi
is_shallow=$(git rev-parse --is-shallow-repository)

number='' commit='' branch='' repository='' target=${GITHUB_BASE_REF:-} link=''
if [[ ${GITHUB_EVENT_NAME:-} == pull_request* ]]; then
  IFS=$separator read -r number commit branch repository target link < <(
    forewarn fields --of /pull_request "${request_fields[@]}" <"$GITHUB_EVENT_PATH"
  )
fi
may_write=false
if [[ -n $token && ${INPUT_COMMENT:-} != false ]]; then
  if command -v curl >/dev/null && forewarn fields /version <<<'{}' >/dev/null 2>&1; then
    may_write=true
  else
    warn "Skipped the comment and the marks: they need curl, and a forewarn as new as the Action."
  fi
fi

if [[ -n ${DEFAULT_BRANCH:-} ]] && git show-ref --quiet --verify "refs/remotes/origin/$DEFAULT_BRANCH"; then
  # actions/checkout does not record which branch is the default.
  git symbolic-ref refs/remotes/origin/HEAD "refs/remotes/origin/$DEFAULT_BRANCH"
  # A reversal may have landed since the checkout, and marked this request.
  if $may_write && ! $is_shallow; then
    fetch "+refs/heads/$DEFAULT_BRANCH:refs/remotes/origin/$DEFAULT_BRANCH" 2>/dev/null
  fi
fi

is_default_branch=false
if [[ -z $target && ${GITHUB_REF_TYPE:-} == branch && $GITHUB_REF_NAME == "${DEFAULT_BRANCH:-}" ]]; then
  is_default_branch=true
fi
before=$(git rev-parse --quiet --verify "${PUSH_BEFORE:-0}^{commit}")

if [[ -n ${INPUT_BASE:-} ]]; then
  base=$INPUT_BASE
elif [[ -n $target ]]; then
  base=origin/$target
elif [[ -n ${MERGE_QUEUE_BASE:-} ]]; then
  # The requests ahead of this one in the queue answer for themselves.
  base=$MERGE_QUEUE_BASE
elif $is_default_branch; then
  base=$before
elif [[ ${GITHUB_REF_TYPE:-} == branch && -n ${DEFAULT_BRANCH:-} ]]; then
  base=origin/$DEFAULT_BRANCH
else
  base=
fi

advice="The log says why."
if [[ $is_shallow == true ]]; then
  advice="The checkout is shallow; give it fetch-depth: 0."
fi
declare -a stale=(forewarn stale)
# Under this event the job has checked out the base, which is what makes its token safe.
if [[ ${GITHUB_EVENT_NAME:-} == pull_request_target ]]; then
  check_out "$number" "$commit" || unchecked "$advice"
  stale=(in_request forewarn stale)
fi
if [[ -n $base && ${INPUT_ALL:-} != true ]]; then
  stale+=("--changed=$base")
fi

# Exit status 1 only repeats that something is flagged.
write() {
  "${stale[@]}" --format "$@" 2>/dev/null || (($? == 1))
}

"${stale[@]}" --format github
declare -ri status=$?
((status <= 1)) || unchecked "$advice"
write markdown >>"$GITHUB_STEP_SUMMARY" || exit 2
if [[ -n ${INPUT_SARIF:-} ]]; then
  write sarif >"$INPUT_SARIF" || exit 2
fi

if $may_write && [[ -n $number ]]; then
  write comment "$(editor "$repository" "$branch")" >"$scratch/comment" &&
    comment "$number" "$scratch/comment"
  mark "$commit" "$status" "$link"
elif $may_write && [[ -n ${MERGE_QUEUE_BASE:-} ]]; then
  # A queue waits for each required status on its own commit.
  mark "$(git rev-parse HEAD)" "$status" ""
elif $may_write && $is_default_branch && changes_flags "$before"; then
  check_open_requests
fi
exit "$status"
