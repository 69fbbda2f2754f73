#!/bin/sh
# Runs a Windows build under Wine, in a throwaway prefix: install, a blocked stop, uninstall.
# Wine has neither git nor PowerShell, so no configured command runs. Needs Debian's wine and mingw-w64.
#
# To build the binary on Linux, with the rust-src component:
#   RUSTC_BOOTSTRAP=1 cargo build -Zbuild-std --target x86_64-pc-windows-gnu
#
# Usage: scripts/wine-smoke.sh STOPGUARD.EXE

set -eu

[ $# -eq 1 ] || { echo "usage: $0 STOPGUARD.EXE" >&2 && exit 2; }
work=$(mktemp -d)
isolated() {
  env -i HOME="$work" PATH=/usr/bin:/bin WINEPREFIX="$work/wine" WINEDEBUG=-all "$@"
}
trap 'isolated wineserver -k || true; rm -rf "$work"' EXIT
cp "$1" "$work/stopguard.exe"
cd "$work"

# Rust's standard library needs this function, which Wine 8 lacks.
x86_64-w64-mingw32-gcc -shared -o bcryptprimitives.dll -x c - -ladvapi32 <<'END'
unsigned char SystemFunction036(void *, unsigned long);
__declspec(dllexport) int ProcessPrng(void *bytes, unsigned long long size) { return SystemFunction036(bytes, size); }
END
isolated wineboot --init >/dev/null 2>&1
cp bcryptprimitives.dll wine/drive_c/windows/system32/
mkdir wine/drive_c/project
cd wine/drive_c/project

isolated wine "$work/stopguard.exe" init --scope user --yes --no-verify
settings=$(find "$work/wine/drive_c/users" -name settings.json)
grep -q 'stopguard.exe' "$settings"

copy=$(find "$work/wine/drive_c/users" -name stopguard.exe)
printf '%s' '{"hook_event_name":"Stop","session_id":"s","cwd":"C:\\project","last_assistant_message":"I will continue."}' |
  isolated wine "$copy" hook --scope user | grep '"decision":"block"'

# By the copy itself, which can't be deleted while it runs.
isolated wine "$copy" uninstall --all --purge --yes
[ ! -e "$settings" ]
[ ! -e "$copy" ]
echo "The smoke test passed."
