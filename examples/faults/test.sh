#!/bin/bash
# Under `ferrocl run --check`, each example must get one report that names its marked lines, and the status must be 24.
# A mended twin must get none.
# shellcheck source=conformance/common.sh
source "$(dirname "$0")/../../conformance/common.sh"

cc -Wall -Wextra -Werror "$root/examples/faults/launch.c" -o launch -lOpenCL
cc -g -Wall -Wextra -Werror "$root/examples/faults/host.c" -o host -lOpenCL
cd "$root/examples/faults"

# faults FILE HEADLINE
faults() {
    local line output status=0
    line=$(grep -n blamed "$1" | cut -d: -f1)
    output=$("$built/ferrocl" run --check --leaks -- "$work/launch" "$1" 2>&1) || status=$?
    ((status == 24)) || fail "$1 ended with status $status: $output"
    grep -q "event failed" <<<"$output" || fail "$1 has no failed event: $output"
    [ "$(grep -c 'in kernel' <<<"$output")" = 1 ] || fail "$1 has not one report: $output"
    grep -q "^ferrocl: $2, in kernel .example. at .*$1:$line:" <<<"$output" || fail "$1:$line is not blamed: $output"
}

# mistake HEADLINE FILE MARK COMMAND...
mistake() {
    local headline=$1 file=$2 mark=$3 line output status=0
    shift 3
    output=$("$built/ferrocl" run "--check=all,json:$work/findings.json" -- "$@" 2>&1) || status=$?
    ((status == 24)) || fail "$* ended with status $status: $output"
    [ "$(grep '^ferrocl: ' <<<"$output" | cut -d, -f1)" = "ferrocl: $headline" ] || fail "$* has other reports: $output"
    grep -n "// .*$mark" "$file" | cut -d: -f1 | while read -r line; do
        grep -q "$file:$line\b" <<<"$output" || fail "$file:$line is not blamed: $output"
    done
    python3 -c 'import json, sys; (finding,) = json.load(sys.stdin)["findings"]; assert sys.argv[1] in finding["text"]' \
        "$headline" <"$work/findings.json"
    "$built/ferrocl" run --check=all -- "$@" mended
}

in_kernel() { mistake "$2" "$1" blamed "$work/launch" "$1"; }
in_host() { mistake "$2" host.c "$1" "$work/host" "$1"; }

poisons() {
    expect '^fff5fff5$' "$built/ferrocl" run --check=host -- "$work/host" early
    expect '^1$' "$built/ferrocl" run --check=host -- "$work/host" early mended
}

tally global faults global.cl 'out-of-bounds read in global memory'
tally constant faults constant.cl 'out-of-bounds read in constant memory'
tally local faults local.cl 'out-of-bounds write in local memory'
tally private faults private.cl 'out-of-bounds write in private memory'
tally null faults null.cl 'null-pointer read in global memory'
tally read-only faults read_only.cl 'write in a read-only buffer'
tally barrier faults barrier.cl 'barrier that only part of a work-group reaches'
tally race in_kernel race.cl 'data race in local memory'
tally unset in_kernel unset.cl 'result of an unset value is stored to global memory'
tally misaligned in_kernel misaligned.cl 'misaligned read in global memory'
tally image in_kernel image.cl 'coordinates outside the image'
tally mapped in_host mapped 'command on memory that is mapped'
tally overlap in_host overlap 'mappings for writing overlap'
tally unordered in_host unordered 'commands with nothing to order them'
tally reused in_host reused 'host memory changed while a transfer owns it'
tally poison poisons
totals
