#!/usr/bin/env bash
# The GitHub Action's one step: gets stopguard, runs `check`, and writes the job summary.
# action.yml sets the INPUT_ and ACTION_ variables.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The release of the Action's own tag, or at any other ref a build of the Action's checkout.
binary=stopguard
if ! command -v stopguard >/dev/null; then
  install=(--dir "$work")
  case ${ACTION_REF:-} in v*.*.*) install+=(--from "$ACTION_RELEASES" --version "$ACTION_REF") ;; esac
  sh "$(dirname "$0")/../install.sh" "${install[@]}" >/dev/null
  binary=$work/stopguard
fi

check=(check --format github "--fail-on=${INPUT_FAIL_ON:-block}")
[ -z "${INPUT_MESSAGE:-}" ] || check+=("--message=$INPUT_MESSAGE")
if [ -n "${INPUT_SINCE:-}" ]; then
  # actions/checkout fetches one commit, and the comparison needs the merge base.
  [ "$(git rev-parse --is-shallow-repository)" = false ] || git fetch --quiet --no-tags --unshallow origin "$(git rev-parse HEAD)"
  since=$INPUT_SINCE
  # A checkout of the pull request's own head lacks what the base branch has gained since.
  if ! git rev-parse --quiet --verify --end-of-options "$since^{commit}" >/dev/null &&
    git fetch --quiet --no-tags --end-of-options origin "${since#origin/}"; then
    since=$(git rev-parse FETCH_HEAD)
  fi
  check+=("--since=$since")
else
  echo "::error title=stopguard::Nothing to compare with. Outside a pull request, set the input 'since'."
  exit 2
fi

status=0
"$binary" "${check[@]}" >"$work/said" 2>&1 || status=$?
cat "$work/said"

# Each annotation as plain lines. They are indented, which in Markdown is code that nothing can end early.
as_text() {
  awk '{
    if (match($0, /^::(error|warning) [^:]*::/)) {
      head = substr($0, 3, RLENGTH - 4)
      body = substr($0, RLENGTH + 1)
      sub(/ file=/, " in ", head); sub(/,line=/, ":", head); sub(/[ ,]title=stopguard /, ", from ", head)
      gsub(/%3A/, ":", head); gsub(/%2C/, ",", head)
      $0 = head "%0A" body
      gsub(/%0A/, "\n      "); gsub(/%25/, "%")
    }
    gsub(/\r/, ""); print "    " $0
  }' "$work/said"
}

case $status in
  0) result=passed ;;
  1) result=failed ;;
  *) result="could not check" ;;
esac
as_text >"$work/text"
{
  printf '### stopguard %s\n\n' "$result"
  # GitHub drops a summary of more than 1 MiB.
  head -c 900000 "$work/text"
} >>"${GITHUB_STEP_SUMMARY:-/dev/null}"
exit "$status"
