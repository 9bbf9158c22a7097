# shellcheck shell=bash
# The start of each packing script: strict mode, $source (the checkout), $output (cargo's target folder, which
# receives the package), and $work, an empty folder that is removed at the end.
set -euo pipefail
umask 022
source=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
cd "$source" || exit
output=$(realpath -m "${CARGO_TARGET_DIR:-target}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# shellcheck disable=SC2034 # for the scripts that read this file
version=$(sed -n 's/^version = "\(.*\)"$/\1/p' Cargo.toml)

# copy_stripped TARGET FOLDER: the command and the driver of a cross build, without their symbols.
copy_stripped() {
    local built=$output/$1/release
    case $1 in
    x86_64-pc-windows-gnu) install -D -s --strip-program=x86_64-w64-mingw32-strip -t "$2" "$built"/ferrocl.{exe,dll} ;;
    aarch64-unknown-linux-gnu) install -D -s --strip-program=aarch64-linux-gnu-strip -t "$2" "$built"/{ferrocl,libferrocl.so} ;;
    *) echo "There is no package for $1." >&2 && exit 2 ;;
    esac
}
