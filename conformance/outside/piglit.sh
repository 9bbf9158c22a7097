#!/bin/bash
# piglit.sh [OPTIONS]: piglit's cl profile, with options for `piglit run` such as -t REGEX.
# Fails on any result that is not a pass, a skip, or listed in piglit-exceptions.txt.
# shellcheck source=conformance/common.sh
source "$(dirname "$0")/../common.sh"

piglit run cl results --all-concurrent --timeout 120 --log-level dummy "$@" >/dev/null
piglit summary console results | sed '/^summary:$/,$d' >outcomes
sed '/^#/d; /^$/d' "$root/conformance/outside/piglit-exceptions.txt" >exceptions
awk -F ': ' '
    FILENAME == "exceptions" { excepted[$0]; next }
    $NF == "pass" { passed++; next }
    $NF == "skip" { skipped++; next }
    $0 in excepted { known++; next }
    { failed++; print }
    END {
        printf "%d results are listed exceptions\n", known
        printf "piglit: %d passed, %d failed, %d skipped\n", passed, failed, skipped
        exit failed > 0 || passed == 0
    }' exceptions outcomes
