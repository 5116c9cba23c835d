# shellcheck shell=bash
# What the Action says to the forge: GitHub, or Gitea, whose API is close enough. Sourced by
# action-check.sh, which sets $token and $scratch. Nothing here can fail the job.

: "${token?}" "${scratch:?}"
declare -r separator=$'\x1f'
declare -r repository_api=${GITHUB_API_URL:-}/repos/${GITHUB_REPOSITORY:-}
declare -ra request_fields=(/number /head/sha /head/ref /head/repo/html_url /base/ref /html_url)

# Says each thing once, however many requests it holds for.
warn() {
  if ! grep -qsxF -- "$1" "$scratch/warnings"; then
    echo "$1" >>"$scratch/warnings"
    echo "::warning title=forewarn::$1" >&2
  fi
}

# api METHOD URL [JSON-FILE] leaves the answer in $scratch/answer, and its status in $http.
api() {
  local -a options=(--silent --max-time 60 --request "$1" --header @- --header 'Accept: application/json')
  if (($# > 2)); then
    options+=(--header 'Content-Type: application/json' --data-binary "@$3")
  fi
  # A command line can be read by every process, so the token goes through a pipe.
  http=$(curl --disable "${options[@]}" --output "$scratch/answer" --dump-header "$scratch/headers" \
    --write-out '%{http_code}' "$2" <<<"Authorization: token $token")
  [[ $http == 2* ]]
}

# skipped WHAT PERMISSION explains the last failure of `api`.
skipped() {
  if [[ $http == 000 ]]; then
    warn "Skipped $1: the forge could not be reached. The gate still holds."
  elif [[ $http != 40[134] ]] || grep -qsi 'rate limit' "$scratch/answer"; then
    warn "Skipped $1: the forge answered with HTTP status $http. The gate still holds."
  else
    warn "Skipped $1: add \`$2\` to the job's permissions. A request from a fork gets that only under pull_request_target. The gate still holds."
  fi
  return 1
}

# list PATH FIELD... prints the fields of every item, on all pages. PATH ends in ? or &.
list() {
  local -i page=1
  while api GET "$repository_api/$1per_page=100&limit=50&page=$page"; do
    forewarn fields "${@:2}" <"$scratch/answer" || return
    grep -qi '^link:.*rel="next"' "$scratch/headers" || return 0
    page+=1
  done
  return 1
}

# A job's own token may not ask whose it is.
is_us() {
  if [[ -z ${login+asked} ]]; then
    login=$(api GET "$GITHUB_API_URL/user" && forewarn fields /login <"$scratch/answer")
  fi
  if [[ -n $login ]]; then
    [[ $1 == "$login" ]]
  else
    [[ $1 == *'[bot]' || $1 == gitea-actions ]]
  fi
}

# comment NUMBER FILE keeps one comment up to date, and sets $was_flagged from its old text.
comment() {
  local id author text method=POST url=$repository_api/issues/$1/comments
  was_flagged=false
  list "issues/$1/comments?" /id /user/login /body >"$scratch/comments" ||
    skipped "the comment" "pull-requests: write" || return
  while IFS=$separator read -r id author text; do
    # Anyone can start a comment with our marker.
    if [[ $text == '<!-- forewarn: '* ]] && is_us "$author"; then
      method=PATCH url=$repository_api/issues/comments/$id
      [[ $text != '<!-- forewarn: flagged '* ]] || was_flagged=true
      break
    fi
  done <"$scratch/comments"
  if [[ $method == POST && $(head -n 1 "$2") == '<!-- forewarn: ungoverned '* ]]; then
    return
  fi
  printf '{"body": "%s"}' "$(sed -e 's/[\\"]/\\&/g' -e 's/$/\\n/' "$2" | tr -d '\n' | tr '\t' ' ')" >"$scratch/body"
  api "$method" "$url" "$scratch/body" || skipped "the comment" "pull-requests: write"
}

# mark COMMIT EXIT-STATUS LINK sets the commit status that a protected branch can require.
mark() {
  local state=success description="No file of this change is flagged."
  if (($2 != 0)); then
    state=failure description="A file of this change is flagged."
  fi
  printf '{"context": "forewarn", "state": "%s", "description": "%s", "target_url": "%s"}' \
    "$state" "$description" "$3" >"$scratch/body"
  api POST "$repository_api/statuses/$1" "$scratch/body" || skipped "the mark" "statuses: write"
}

# editor REPOSITORY-URL BRANCH prints the option that names the forge's page for a new file.
editor() {
  local page=new
  [[ $GITHUB_API_URL != */api/v1 ]] || page=_new
  # A fork may have been deleted.
  echo "--editor=${1:-$GITHUB_SERVER_URL/$GITHUB_REPOSITORY}/$page/$2"
}

# The checkout may have kept no credentials. An empty header drops those that it did keep.
fetch() {
  local -r key=http.${GITHUB_SERVER_URL:-}/.extraheader
  local -ri count=${GIT_CONFIG_COUNT:-0}
  (
    if [[ -n $token ]]; then
      export GIT_CONFIG_COUNT=$((count + 2)) "GIT_CONFIG_KEY_$count=$key" "GIT_CONFIG_VALUE_$count=" \
        "GIT_CONFIG_KEY_$((count + 1))=$key" \
        "GIT_CONFIG_VALUE_$((count + 1))=Authorization: basic $(printf 'x-access-token:%s' "$token" | base64 | tr -d '\n')"
    fi
    GIT_TERMINAL_PROMPT=0 git -c core.hooksPath=/dev/null fetch --quiet --no-tags --no-recurse-submodules origin "$@" </dev/null
  )
}

# check_out NUMBER COMMIT puts a request's files in $scratch/request. That clone has no credentials,
# and no hook or filter that could run one of those files.
check_out() {
  fetch "refs/pull/$1/head" || return
  if [[ ! -d $scratch/request ]]; then
    git clone --quiet --shared --no-checkout --template= --config core.hooksPath=/dev/null \
      "$(git rev-parse --absolute-git-dir)" "$scratch/request" 2>/dev/null &&
      git -C "$scratch/request" fetch --quiet --prune --no-tags origin '+refs/remotes/origin/*:refs/remotes/origin/*' &&
      git -C "$scratch/request" symbolic-ref refs/remotes/origin/HEAD "refs/remotes/origin/$DEFAULT_BRANCH" || return
  fi
  in_request git checkout --quiet --force --detach "$2"
}

in_request() {
  (cd "$scratch/request" && GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 FOREWARN_FETCH=0 "$@" </dev/null)
}

# The decisions that can raise a flag: those that ended, and those that replace or forbid something.
flagging_as_of() {
  forewarn list --all --json --as-of "$1" 2>/dev/null |
    forewarn fields --of /decisions /status /source /id /scope /supersedes /patterns 2>/dev/null |
    sed -n -e /^superseded/p -e /^retired/p -e "/\[\]$separator\[\]\$/d" -e /^active/p
}

# Whether the push that moved the branch from COMMIT may have changed which files are flagged.
changes_flags() {
  local before after
  [[ -n $1 ]] && before=$(flagging_as_of "$1") && after=$(flagging_as_of HEAD) || return 0
  [[ $before != "$after" ]]
}

# A forge does not run a request's checks again when its base moves.
check_open_requests() {
  local number commit branch repository base link
  local -i verdict
  list "pulls?state=open&" "${request_fields[@]}" >"$scratch/requests" ||
    skipped "the open requests" "pull-requests: write" || return
  while IFS=$separator read -r number commit branch repository base link; do
    verdict=2
    if check_out "$number" "$commit"; then
      in_request forewarn stale "--changed=origin/$base" --format comment \
        "$(editor "$repository" "$branch")" >"$scratch/comment"
      verdict=$?
    fi
    if ((verdict > 1)); then
      warn "Request $number could not be checked again. The log says why."
      continue
    fi
    comment "$number" "$scratch/comment"
    if ((verdict == 1)) || $was_flagged; then
      mark "$commit" "$verdict" "$link"
    fi
    ((verdict == 0)) || echo "forewarn: request $number has flags."
  done <"$scratch/requests"
}
