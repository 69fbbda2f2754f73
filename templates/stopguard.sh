# shellcheck shell=sh
# stopguard launcher: hands Claude Code's hook events to the stopguard binary.
# `stopguard init` writes this file and `stopguard uninstall` removes it.
#
# It has no shebang and every line ends in a comment, so that it still runs after git has
# checked it out with CRLF line ends.
command -v stopguard >/dev/null 2>&1 && exec stopguard hook "$@" #
for copy in "${XDG_DATA_HOME:-$HOME/.local/share}/stopguard/bin/stopguard" "$HOME/Library/Application Support/stopguard/bin/stopguard" "${LOCALAPPDATA:-$HOME}/stopguard/data/bin/stopguard.exe"; do #
  [ -x "$copy" ] && exec "$copy" hook "$@" #
done #
if grep -Eq '"hook_event_name": *"SessionStart"'; then #
  echo '{"systemMessage":"This project uses stopguard, which is not installed here, so stops are not checked. {{how to get it}}"}' #
fi #
exit 0 #
