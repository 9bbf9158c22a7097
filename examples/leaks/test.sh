#!/bin/bash
# Each leaking example must fail under `ferrocl run --leaks`, with a report that names its lines marked "blamed".
# Needs pyopencl for python3.
# shellcheck source=conformance/common.sh
source "$(dirname "$0")/../../conformance/common.sh"

compile() {
    local compiler=cc
    [[ $1 == *.c ]] || compiler=c++
    $compiler -g "$2" -Wall -Wextra -Werror -I "$root/include" "$root/examples/leaks/$1" -o program -lOpenCL
}

# leaks FILE PATTERN...: the report must also have each pattern, with and without optimisation.
leaks() {
    local file=$1 level status pattern lines
    shift
    mapfile -t lines < <(grep -n 'blamed' "$root/examples/leaks/$file" | sed "s/:.*/( |\$)/; s/^/$file:/")
    ((${#lines[@]} > 0)) || fail "$file marks no line"
    for level in -O0 -O2; do
        compile "$file" $level || fail "$file does not compile"
        status=0
        "$built/ferrocl" run --leaks -- ./program 2>report || status=$?
        ((status == 23)) || fail "$file ended with status $status:"$'\n'"$(cat report)"
        for pattern in "${lines[@]}" "$@"; do
            grep -Eq -- "$pattern" report || fail "no '$pattern' in the report with $level:"$'\n'"$(cat report)"
        done
    done
}

# Python frees its objects at exit, so only the warning on the way can name the line.
grows() {
    local script=$root/examples/leaks/$1
    expect "possible leak: 4096 events .* in step at .*$1:$(grep -n blamed "$script" | cut -d: -f1) " \
        "$built/ferrocl" run --leaks -- python3 "$script"
}

# Ctrl-C gets a report, with the script's lines for copies, retains and releases.
interrupted() {
    local script=$root/examples/leaks/$1 status=0 copy shared pattern
    copy=$(grep -n blamed "$script" | cut -d: -f1) shared=$(grep -n retained "$script" | cut -d: -f1)
    # A job in the background of a shell starts with the signal ignored.
    env --default-signal=INT "$built/ferrocl" run --leaks -- python3 "$script" 2>report || status=$?
    ((status == 130)) || fail "$1 ended with status $status:"$'\n'"$(cat report)"
    for pattern in "100 events .* in upload at .*$1:$copy$" {retained,released}" 100 times in share at .*$1:$shared$"; do
        grep -Eq -- "$pattern" report || fail "no '$pattern' in the report:"$'\n'"$(cat report)"
    done
}

counts() {
    compile counting.c -O1 && expect '^1000 bytes, then 0$' "$built/ferrocl" run --leaks -- ./program
}

tally "overwritten event" leaks overwritten_event.cpp \
    'possible leak' '9999 events .* in upload' 'keeps alive 1 command queue'
tally "extra retain" leaks extra_retain.cpp '20 buffers \(20.0 MiB\)' 'retained 20 times in .*SharedBuffer'
tally "missing release" leaks missing_release.c '5 objects never' '5 programs .* in run_round' 'keeps alive 5 contexts'
tally "context only" leaks context_only.c '3 objects never' '3 buffers \(12.0 MiB\)' 'keeps alive 3 contexts'
tally "growing list" grows growing_list.py
tally "interrupted" interrupted interrupted.py
tally "live counts" counts
totals
