#!/bin/bash
# Stands in for rustc, and gives the compilers' crates counters of coverage and checks of their own assertions.
if [[ " $* " == *" --crate-name clc_"* ]]; then
    set -- "$@" -Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3 \
        -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cdebug-assertions -Copt-level=1
fi
exec "$@"
