#!/bin/bash
# Builds the SYCL example with icpx, and runs it on the release build. Needs clinfo too.
# shellcheck source=conformance/common.sh
source "$(dirname "$0")/../conformance/common.sh"

run=(timeout 120 "$built/ferrocl" run --)
icpx -fsycl -Wall -Wextra -Werror "$root/examples/sycl.cpp" -o sycl
LD_LIBRARY_PATH=$(dirname "$(command -v icpx)")/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
export LD_LIBRARY_PATH
# Before 2026 the SYCL runtime hid every device but Intel's.
vendor=$("${run[@]}" clinfo --raw | awk '/CL_DEVICE_VENDOR_ID/ { print $NF }')
export SYCL_DEVICE_ALLOWLIST=DeviceVendorId:$vendor
expect 'are correct on ferrocl$' "${run[@]}" ./sycl
