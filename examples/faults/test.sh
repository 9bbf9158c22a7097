#!/bin/bash
# Under `ferrocl run --check`, each example's event must fail, with one report that names its line marked "blamed",
# and the status must be 24.
# shellcheck source=conformance/common.sh
source "$(dirname "$0")/../../conformance/common.sh"

cc -Wall -Wextra -Werror "$root/examples/faults/launch.c" -o launch -lOpenCL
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

tally global faults global.cl 'out-of-bounds read in global memory'
tally constant faults constant.cl 'out-of-bounds read in constant memory'
tally local faults local.cl 'out-of-bounds write in local memory'
tally private faults private.cl 'out-of-bounds write in private memory'
tally null faults null.cl 'null-pointer read in global memory'
tally read-only faults read_only.cl 'write in a read-only buffer'
tally barrier faults barrier.cl 'barrier that only part of a work-group reaches'
totals
