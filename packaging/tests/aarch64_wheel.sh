#!/bin/bash
# The wheel for aarch64 under qemu, with the loader of PyOpenCL's own wheel. `.ci/run aarch64` makes it and sets qemu up.
# shellcheck source=packaging/tests/common.sh
source "$(dirname "$0")/common.sh"

wheel=$(wheel_for 'manylinux*_aarch64')
platform=$(basename "${wheel##*-}" .whl)
packages=$work/environment/lib/python3/site-packages
python3 -m pip install --no-deps --no-compile --python-version 3.12 --platform "${platform##*.}" \
    --platform manylinux_2_28_aarch64 --target "$packages" "$wheel" "$pyopencl"
mv "$packages/bin" environment
has_notices "$packages"/ferrocl-*.dist-info/licenses
is_small "$packages/pyopencl/.libs/libferrocl.so"

expect 'live objects +0$' qemu-aarch64 environment/bin/ferrocl demo
expect 'Registered .*/pyopencl/.libs/libferrocl.so' qemu-aarch64 environment/bin/ferrocl register --vendors vendors

# The headers alone, as /usr/include has those of another processor too.
mkdir include && ln -s /usr/include/CL include
aarch64-linux-gnu-gcc -I include "$root/examples/vector_add.c" "$packages"/pyopencl/.libs/libOpenCL* \
    -Wl,-rpath,"$packages/pyopencl/.libs" -o vector_add
mkdir none
# PyOpenCL sets PYOPENCL_HOME as it is imported, and its loader then reads .libs there.
PYOPENCL_HOME=$packages/pyopencl OCL_ICD_VENDORS=$work/none expect 'are correct on ferrocl$' qemu-aarch64 ./vector_add
