# shellcheck shell=bash
# The start of each test script: strict mode, $root (the checkout), $built (the release build), and $work, an empty
# folder outside the checkout that is the working directory and is removed at the end.
set -euo pipefail
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
export CARGO_TARGET_DIR
CARGO_TARGET_DIR=$(realpath -m "${CARGO_TARGET_DIR:-$root/target}")
# shellcheck disable=SC2034 # for the scripts that read this file
built=$CARGO_TARGET_DIR/release
work=$(mktemp -d)
clean_up() { :; }
trap 'clean_up; rm -rf "$work"' EXIT
cd "$work"
# Programs that cache their kernels start cold, and leave nothing in the home folder.
export XDG_CACHE_HOME=$work/cache XDG_DATA_HOME=$work/data XDG_CONFIG_HOME=$work/config

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# expect PATTERN COMMAND...: the command must succeed and print a line that matches.
expect() {
    local pattern=$1 output
    shift
    output=$("$@" 2>&1) || fail "$* ended with status $?:"$'\n'"$output"
    grep -E -- "$pattern" <<<"$output" || fail "$* did not print '$pattern':"$'\n'"$output"
}

# vector_add [WRAPPER...]: the C example must get the right sums, on ferrocl, through the system's loader.
vector_add() {
    [ -e "$work/vector_add" ] || cc "$root/examples/vector_add.c" -o "$work/vector_add" -lOpenCL
    expect 'are correct on ferrocl$' "$@" "$work/vector_add"
}

passed=0 failed=0

# tally NAME COMMAND...: counts the command as one test, and shows the end of its output if it fails.
tally() {
    local name=$1 start=$SECONDS
    shift
    if ("$@") >"$work/tally.log" 2>&1; then
        passed=$((passed + 1))
        echo "$name: passed ($((SECONDS - start)) s)"
    else
        failed=$((failed + 1))
        echo "$name: FAILED"
        tail -n 30 "$work/tally.log"
    fi
}

# Prints the counts of `tally`, and fails unless something ran and all of it passed.
totals() {
    echo "$passed passed, $failed failed"
    ((passed > 0 && failed == 0))
}
