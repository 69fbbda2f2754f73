#!/bin/sh
# Packs one built binary as a release archive, and brings FOLDER's SHA256SUMS and install.sh up to date.
# It also makes the npm tarballs and the wheel. It needs Python 3.9, and cargo for the licences of the linked crates.
#
# STOPGUARD_RELEASES, if set, is stamped into install.sh; set it for the build too.
# STOPGUARD_LICENSES, if set, is a file that scripts/licenses.py has already made for this target.
#
# Usage: scripts/package.sh BINARY TARGET FOLDER [--archive-only]

set -eu

case $#${4:-} in
  3 | 4--archive-only) ;;
  *) echo "usage: $0 BINARY TARGET FOLDER [--archive-only]" >&2 && exit 2 ;;
esac
binary=$1 target=$2
root=$(dirname "$0")/..
mkdir -p "$3"
out=$(cd "$3" && pwd)
version=$("$binary" --version)
case $target in *windows*) name=stopguard.exe ;; *) name=stopguard ;; esac

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
cp "$binary" "$stage/$name"
cp -R "$root/completions" "$root/docs/stopguard.1" "$root/README.md" "$root"/LICENSE-* "$stage"
licenses=$stage/THIRD-PARTY-LICENSES
if [ -n "${STOPGUARD_LICENSES:-}" ]; then
  cp "$STOPGUARD_LICENSES" "$licenses"
else
  "${PYTHON:-python3}" "$root/scripts/licenses.py" "$target" >"$licenses"
fi
# COPYFILE_DISABLE keeps macOS from adding its metadata files.
(cd "$stage" && COPYFILE_DISABLE=1 tar -czf - -- *) >"$out/stopguard-${version##* }-$target.tar.gz"

[ $# -eq 4 ] || "${PYTHON:-python3}" "$root/scripts/registries.py" "$binary" "$target" "${version##* }" "$licenses" "$out"

sed "s|^RELEASES=''|RELEASES='${STOPGUARD_RELEASES:-}'|" "$root/install.sh" >"$out/install.sh"
cd "$out"
if command -v sha256sum >/dev/null 2>&1; then
  sha256sum stopguard-*.tar.gz >SHA256SUMS
else
  shasum -a 256 stopguard-*.tar.gz >SHA256SUMS
fi
