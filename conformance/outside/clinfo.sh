#!/bin/bash
# Every query that clinfo makes must succeed.
# shellcheck source=conformance/common.sh
source "$(dirname "$0")/../common.sh"

clinfo --list
clinfo >report
expect '^ +Device Version +OpenCL 3\.' cat report
# A failed query shows as <function:line: what : error N>, a wrong size as <... size mismatch>.
! grep -E '<.*(error|mismatch).*>' report || fail "clinfo met errors"
