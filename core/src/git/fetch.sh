#!/bin/sh
# One background fetch. It outlives the hook that starts it, so it keeps its own deadline. All
# that it prints goes to the file $log, where fetch.rs looks for the lines that begin "forewarn:".
seconds=$1 log=$2 common=$3 remote=$4 refs=$5 branch=$6 lookup=$7 clone=$8
# The rest are the files of records that a partial clone lacks.
shift 8

# A program that asks the terminal for a password must fail, and not stop the timer with itself.
trap '' TTIN TTOU

quiet_git() {
  git -c credential.interactive=false -c fetch.writeCommitGraph=false "$@"
}

# An empty refmap keeps git from also moving the remote-tracking branch.
git_fetch() {
  quiet_git fetch --quiet --no-tags --no-prune --no-recurse-submodules --no-write-fetch-head \
    --no-auto-gc --refmap= "$@"
}

# Runs git with a list of shallow commits that is ours alone.
aside() (
  export GIT_COMMON_DIR="$log.git" GIT_OBJECT_DIRECTORY="$common/objects"
  "$@"
)

# The newest commit of $tip's line that is no newer than the time $1.
as_of() {
  aside git rev-list -n1 --first-parent --min-age="$1" "$tip" --
}

# Writes a commit with the files and the date of $1, whose only parent is $2, if any.
stand_in() {
  date=$(git cat-file commit "$1" | sed -n '/^committer /{s/.*> //p;q;}')
  tree=$(git rev-parse "$1^{tree}") || return
  printf '%s\n' "tree $tree" ${2:+"parent $2"} "author forewarn <> $date" \
    "committer forewarn <> $date" '' "$stands_for $1" | git hash-object -t commit -w --stdin
}

# Into a shallow clone, a plain fetch of a new branch brings all of its history, and one with a
# depth cuts the user's own. So this one goes aside, about as far back as the clone does. If that
# leaves loose ends, our ref gets stand-ins: for the branch when HEAD was made, and for its tip.
# Fails with 2 if the remote does not answer, and with 1 if a plain fetch is called for.
fetch_shallow() (
  stands_for='forewarn: the files of'
  git show-ref --verify --quiet "refs/remotes/$remote/$1" && exit 1
  known=$(git for-each-ref --format='%(objectname) %(subject)' "$refs$1")
  case $known in '' | *" $stands_for "*) parent=${known%% *} ;; *) exit 1 ;; esac
  listing=$(quiet_git ls-remote -- "$remote" "refs/heads/$1") || exit 2
  tip=${listing%%[!0-9a-f]*}
  case $known in *" ${tip:-none}") exit 0 ;; esac
  newest=$(git rev-list -n1 --timestamp HEAD --) && [ -n "$tip" ] || exit 1
  oldest=$(git rev-list --first-parent --max-parents=0 --timestamp HEAD --)

  trap 'rm -rf "$log.git"' EXIT
  rm -rf "$log.git" && mkdir -p "$log.git/refs" && ln -s "$common/config" "$log.git" &&
    cp "$common/shallow" "$log.git" || exit 1
  for depth in 20 160 1280; do
    aside git_fetch --depth="$depth" -- "$remote" "$tip" || exit 1
    git rev-list --quiet --objects "$tip" --not --all -- 2>/dev/null &&
      git update-ref "$refs$1" "$tip" && exit
    [ -z "$parent$(as_of "${oldest%% *}")" ] || break
  done
  base=$(as_of "${newest%% *}")
  [ -n "$parent" ] || parent=$(stand_in "${base:-$tip~$((depth - 1))}") || exit 1
  tip=$(stand_in "$tip" "$parent") && git update-ref "$refs$1" "$tip" || exit 1
)

fetch() {
  # No other fetch of ours is running, so a lock is what one that was killed has left.
  rm -f "$common/$refs$1.lock" "$common/${refs}HEAD.lock"
  case $clone in
    # The clone's own filter would leave out the ledger.
    partial) git_fetch --filter=blob:limit=4m -- "$remote" "+refs/heads/$1:$refs$1" ;;
    *)
      [ "$clone" = shallow ] && fetch_shallow "$1"
      # With 2 the remote did not answer, and is not asked twice.
      case $? in 0) ;; 2) false ;; *) git_fetch -- "$remote" "+refs/heads/$1:$refs$1" ;; esac
      ;;
  esac || return
  fetched=$1
  echo 'forewarn: fetched'
}

# The user's own clone or fetch brings a commit without its files. Comparing gets them.
fetch_records() {
  nothing=$(git hash-object -t tree --stdin </dev/null)
  for tip in $(git rev-list --no-walk --ignore-missing HEAD "refs/heads/$fetched" \
    "refs/remotes/$remote/$fetched" "$refs$fetched" --); do
    quiet_git --literal-pathspecs diff-tree -r --shortstat "$nothing" "$tip" -- .trailstone "$@"
    quiet_git diff-tree -r --shortstat HEAD "$tip" -- '*.md' '*.mdc'
  done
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
  [ "$clone" != partial ] || [ -z "$fetched" ] || fetch_records "$@" >/dev/null 2>&1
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
