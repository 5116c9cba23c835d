#!/bin/sh
# One background fetch. It outlives the hook that starts it, so it keeps its own deadline. All
# that it prints goes to the file $log, where fetch.rs looks for the lines that begin "forewarn:".
seconds=$1 log=$2 remote=$3 refs=$4 branch=$5 lookup=$6 filter=$7

# A program that asks the terminal for a password must fail, and not stop the timer with itself.
trap '' TTIN TTOU

quiet_git() {
  git -c credential.interactive=false -c fetch.writeCommitGraph=false "$@"
}

# An empty refmap keeps git from also moving the remote-tracking branch.
fetch() {
  quiet_git fetch --quiet --no-tags --no-prune --no-recurse-submodules --no-write-fetch-head \
    --no-auto-gc --refmap= ${filter:+"$filter"} -- "$remote" "+refs/heads/$1:$refs$1" || return
  # The user's own fetch may have brought the commit without its files. Comparing gets them.
  [ -z "$filter" ] ||
    quiet_git diff-tree -r --shortstat HEAD "$refs$1" -- .trailstone '*.md' '*.mdc' >/dev/null
  echo 'forewarn: fetched'
}

first_branch() {
  while read -r _ ref _; do
    case $ref in refs/heads/*) echo "${ref#refs/heads/}" && return ;; esac
  done
}

refresh() {
  fetched=
  if [ "$lookup" != first ]; then
    if fetch "$branch"; then
      [ "$lookup" = due ] || return
      fetched=$branch
    elif [ "$lookup" = never ] || ! grep -q 'find remote ref' "$log"; then
      return
    fi
  fi
  # A bare repository's HEAD may name a branch that was never pushed.
  [ -n "$fetched" ] || set -- refs/heads/main refs/heads/master refs/heads/trunk
  listing=$(quiet_git ls-remote --symref -- "$remote" HEAD "$@") || return
  echo 'forewarn: looked up'
  name=$(printf '%s\n' "$listing" | first_branch)
  if [ -z "$name" ]; then
    [ "$lookup" != first ] || fetch "${branch:-main}"
  elif [ "$name" = "$fetched" ] || fetch "$name"; then
    git symbolic-ref "${refs}HEAD" "$refs$name"
  fi
}

sleep "$seconds" &
timer=$!
{
  refresh 2>&1
  echo 'forewarn: ended'
  kill "$timer"
} &
if wait "$timer"; then
  printf 'fatal: no answer within %s seconds\nforewarn: ended\n' "$seconds"
  # The process group is this script's own.
  trap '' TERM
  kill -TERM 0
  sleep 1
  kill -KILL 0
fi
