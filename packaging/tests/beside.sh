#!/bin/bash
# beside.sh ICD...: runs the release build in one process with the drivers that these .icd files name, by absolute
# path. LD_LIBRARY_PATH chooses another loader.
# shellcheck source=conformance/common.sh
source "$(dirname "$0")/../../conformance/common.sh"

mkdir vendors
"$built/ferrocl" register --vendors vendors
(($# == 0)) || cp "$@" vendors
cc -Wall -Wextra -Werror "$root/packaging/tests/every_platform.c" -o every_platform -lOpenCL
ldd every_platform | grep libOpenCL
expect "correct on $(($# + 1)) platforms:.*\[ferrocl\]" env OCL_ICD_VENDORS="$work/vendors/" ./every_platform
vector_add "$built/ferrocl" run --
