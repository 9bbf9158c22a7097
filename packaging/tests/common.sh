# shellcheck shell=bash
# What the tests of packages share, beyond the start of every test script.
# shellcheck source=conformance/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../conformance/common.sh"

version=$(sed -n 's/^version = "\(.*\)"$/\1/p' "$root/Cargo.toml")
pyopencl=$(grep '^pyopencl=' "$root/.ci/requirements.txt")
export PIP_QUIET=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore
export version pyopencl

# wheel_for PATTERN: the newest wheel of this version whose platform matches.
wheel_for() {
    find "$CARGO_TARGET_DIR" -maxdepth 1 -name "ferrocl-$version-py3-none-$1.whl" -printf '%T@ %p\n' |
        sort -n | tail -n 1 | cut -d ' ' -f 2- | grep . || fail "there is no wheel for $1"
}

# has_notices FOLDER
has_notices() {
    cmp "$root/THIRD-PARTY-NOTICES" "$1/THIRD-PARTY-NOTICES" || fail "$1 lacks the notices"
}

# is_small LIBRARY
is_small() {
    local bytes
    bytes=$(stat -c %s "$1")
    echo "The stripped library has $bytes bytes"
    ((bytes < 15000000)) || fail "the library is over 15 MB"
}
