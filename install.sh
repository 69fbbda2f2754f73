#!/bin/sh
# Installs stopguard without root: a verified release, or a build of the checkout that holds this script.
#
# Everything happens in main, which the last line calls, so a copy that was cut off does nothing.

set -eu

# The release workflow writes its own repository's address here.
RELEASES=''

usage() {
  cat <<'END'
Usage: install.sh [--version VERSION] [--dir FOLDER] [--from URL]

  --version VERSION  The release to install (default: the newest)
  --dir FOLDER       Where the binary goes (default: ~/.local/bin)
  --from URL         A folder with SHA256SUMS and the archives, or a repository's /releases

In a checkout, without --from, it builds with cargo.
END
}

die() {
  printf 'install.sh: %s\n' "$1" >&2
  exit "${2:-1}"
}

has() {
  command -v "$1" >/dev/null 2>&1
}

target() {
  case $(uname -m) in
    x86_64 | amd64) cpu=x86_64 ;;
    aarch64 | arm64) cpu=aarch64 ;;
    *) die "there is no release for $(uname -m); build from a checkout" ;;
  esac
  case $(uname -s) in
    Linux) echo "$cpu-unknown-linux-gnu" ;;
    Darwin) echo "$cpu-apple-darwin" ;;
    MINGW* | MSYS* | CYGWIN*) echo "$cpu-pc-windows-msvc" ;;
    *) die "there is no release for $(uname -s); build from a checkout" ;;
  esac
}

# fetch SOURCE FILE, where SOURCE is a URL or a path. Plain http is for this machine only, and may not redirect.
fetch() {
  host=${1#http://}
  if [ "$host" != "$1" ] && printf '%s\n' "${host%%/*}" | grep -Eqx '(localhost|127\.0\.0\.1|\[::1\])(:[0-9]+)?'; then
    curl -fsS -g --noproxy '*' -o "$2" "$1"
  elif [ "${1#*://}" = "$1" ]; then
    cat <"$1" >"$2"
  else
    case $1 in https://*) ;; *) die "$1 is not an https URL" ;; esac
    curl -fsSL --proto '=https' --proto-redir '=https' -o "$2" "$1"
  fi || die "can't download $1"
}

sha256() {
  if has sha256sum; then
    sha256sum <"$1"
  elif has shasum; then
    shasum -a 256 <"$1"
  elif has openssl; then
    openssl dgst -sha256 -r <"$1"
  else
    die "none of sha256sum, shasum and openssl is here, so the download can't be verified"
  fi
}

# Leaves the binary in $work.
download() {
  has curl || die "curl is needed"
  ending=-$(target).tar.gz
  folder=${from%/}
  case $folder in
    */releases) if [ -n "$version" ]; then folder=$folder/download/v$version; else folder=$folder/latest/download; fi ;;
  esac
  fetch "$folder/SHA256SUMS" "$work/sums"
  tr -d '\r*' <"$work/sums" >"$work/list"
  if [ -z "$version" ]; then
    version=$(sed -n "s/^.* stopguard-\([0-9][0-9.]*\)$ending\$/\1/p" "$work/list" | sort -t. -k1,1n -k2,2n -k3,3n | tail -n 1)
  fi
  archive=stopguard-${version:-*}$ending
  expected=$(awk -v name="$archive" '$2 == name { print tolower($1); exit }' "$work/list")
  [ -n "$expected" ] || die "SHA256SUMS has no checksum for $archive"
  fetch "$folder/$archive" "$work/archive"
  actual=$(sha256 "$work/archive")
  [ "${actual%% *}" = "$expected" ] || die "$archive doesn't match its checksum"
  (cd "$work" && tar -xzf archive "$name") || die "$archive can't be unpacked"
}

# Leaves the binary in $work.
build() {
  [ -z "$version" ] || die "--version needs a release; give --from too" 2
  has cargo || die "cargo is needed to build from a checkout"
  (cd "$1" && cargo build --release --locked --target-dir target) || die "the build failed"
  cp "$1/target/release/$name" "$work/$name"
}

main() {
  version='' dir='' from=''
  while [ $# -gt 0 ]; do
    case $1 in
      --version=* | --dir=* | --from=*) flag=${1%%=*} value=${1#*=} ;;
      --version | --dir | --from)
        [ $# -gt 1 ] || die "$1 needs a value" 2
        flag=$1 value=$2
        shift
        ;;
      -h | --help) usage && return ;;
      *) die "unknown argument $1; see --help" 2 ;;
    esac
    case $flag in
      --version) version=${value#v} ;;
      --dir) dir=$value ;;
      --from) from=$value ;;
    esac
    shift
  done
  dir=${dir:-${HOME:?HOME is not set; give --dir}/.local/bin}
  case $(uname -s) in MINGW* | MSYS* | CYGWIN*) name=stopguard.exe ;; *) name=stopguard ;; esac
  # When the script is piped, $0 is the shell, and the current folder is nobody's checkout.
  checkout=''
  if [ "${0##*/}" = install.sh ] && grep -qs '^name = "stopguard"' "$(dirname "$0")/Cargo.toml"; then
    checkout=$(dirname "$0")
  fi
  [ -n "$checkout" ] || from=${from:-$RELEASES}
  [ -n "$from$checkout" ] || die "this copy doesn't know where releases are published; give --from URL, or run it in a checkout" 2

  mkdir -p -- "$dir" || die "can't create $dir"
  dir=$(CDPATH='' cd -- "$dir" && pwd)
  # Beside the target, so that the last step is one rename.
  work=$(mktemp -d "$dir/.stopguard.XXXXXX") || die "can't write to $dir; choose another folder with --dir"
  trap 'rm -rf "$work"' EXIT
  trap 'exit 1' HUP INT TERM
  if [ -n "$from" ]; then download; else build "$checkout"; fi
  chmod 755 "$work/$name"
  installed=$("$work/$name" --version </dev/null) || die "the new binary doesn't run on this machine"
  mv -f "$work/$name" "$dir/$name"
  printf 'Installed %s as %s\n' "$installed" "$dir/$name"
  "$dir/$name" upgrade --refresh </dev/null || echo "Some installs were not refreshed; see above." >&2

  case :$PATH: in
    *:"$dir":*) [ "$(command -v stopguard)" = "$dir/stopguard" ] || printf 'Note: %s comes first on PATH.\n' "$(command -v stopguard)" ;;
    *) printf "%s is not on PATH. Add this to your shell's profile:\n  export PATH=\"%s:\$PATH\"\n" "$dir" "$(printf '%s' "$dir" | sed 's/[\\"$`]/\\&/g')" ;;
  esac
  echo "Next, in a repository: stopguard init"
}

{ main "$@"; }
