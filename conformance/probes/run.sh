#!/bin/bash
# run.sh [PROBE...]: builds the probes and runs them on the first OpenCL platform.
# shellcheck source=conformance/common.sh
source "$(dirname "$0")/../common.sh"

(($# > 0)) || set -- lifetime language reports field specification stress
status=0
for probe; do
    cc -O1 -Wall -Wextra -Werror "$root/conformance/probes/$probe.c" -o "$probe" -lOpenCL -lpthread -lm
    "./$probe" || status=1
done
exit $status
