#!/bin/bash
# clblast.sh [ROUTINE...]: CLBlast's tests against the reference BLAS; by default all of levels 1, 2 and 3.
# shellcheck source=conformance/common.sh
source "$(dirname "$0")/../common.sh"

(($# > 0)) || set -- amax asum axpy copy dot dotc dotu nrm2 scal swap \
    gbmv gemv ger gerc geru hbmv hemv her her2 hpmv hpr hpr2 sbmv spmv spr spr2 symv syr syr2 tbmv tpmv trmv trsv \
    gemm hemm her2k herk symm syr2k syrk trmm trsm

check_routine() {
    local status=0
    timeout 600 "clblast_test_x$1" -q >output 2>&1 || status=$?
    grep -aE 'error|Starting tests|test\(s\)' output | grep -av -e '->' -e 'error margins'
    # The test counts a kernel that fails to build as skipped, and marks it with a backslash.
    ((status == 0)) && grep -aqE '[1-9][0-9]* test\(s\) passed' output && ! grep -av -e '->' output | grep -aF $'m\\\e'
}

for routine; do
    tally "$routine" check_routine "$routine"
done
totals
