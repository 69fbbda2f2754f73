#!/bin/sh
# Packs one built binary as a release archive, and brings FOLDER's SHA256SUMS and install.sh up to date.
# With Python 3.9, it also makes the npm tarballs and the wheel.
# STOPGUARD_RELEASES, if set, is stamped into install.sh; set it for the build too.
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
# COPYFILE_DISABLE keeps macOS from adding its metadata files.
(cd "$stage" && COPYFILE_DISABLE=1 tar -czf - -- *) >"$out/stopguard-${version##* }-$target.tar.gz"

[ $# -eq 4 ] || "${PYTHON:-python3}" "$root/scripts/registries.py" "$binary" "$target" "${version##* }" "$out"

sed "s|^RELEASES=''|RELEASES='${STOPGUARD_RELEASES:-}'|" "$root/install.sh" >"$out/install.sh"
cd "$out"
if command -v sha256sum >/dev/null 2>&1; then
  sha256sum stopguard-*.tar.gz >SHA256SUMS
else
  shasum -a 256 stopguard-*.tar.gz >SHA256SUMS
fi
