#!/bin/bash
# Installs the wheel that `make wheel` left in a root folder whose only C library is glibc 2.17, and runs it there.
# Needs root, for the mounts, and micromamba.
# shellcheck source=packaging/tests/common.sh
source "$(dirname "$0")/common.sh"

wheel=$(wheel_for 'manylinux2014_x86_64*')
CONDA_OVERRIDE_GLIBC=2.17 micromamba create --quiet --yes --prefix "$work/python" --channel conda-forge \
    sysroot_linux-64=2.17 python=3.11 libstdcxx
cp -a python/x86_64-conda-linux-gnu/sysroot old
mkdir -p old/{dev,proc,sys,tmp,wheels} "old$work"
cp -L python/lib/{libgcc_s.so.1,libstdc++.so.6,libz.so.1} old/lib64
mv python "old$work"
cp "$wheel" old/wheels
cp "$root"/examples/particles.{py,cl} "$root/packaging/tests/pyopencl_add.py" old
python3 -m pip download --only-binary :all: --platform manylinux2014_x86_64 --python-version 3.11 --dest old/wheels \
    pyopencl tqdm matplotlib

# The mounts end with the command.
inside() {
    # shellcheck disable=SC2016 # for the inner shell
    unshare --mount sh -ec 'for folder in dev proc sys; do mount --rbind /$folder old/$folder; done
        exec env -i HOME=/tmp "$(command -v chroot)" old "$@"' sh "$@"
}

inside "$work/python/bin/python" -m venv /environment
python=/environment/bin/python ferrocl=/environment/bin/ferrocl
expect '^glibc 2\.17$' inside $python -c 'import os; print(os.confstr("CS_GNU_LIBC_VERSION"))'
inside $python -m pip install --quiet --no-compile --no-index --find-links /wheels ferrocl pyopencl tqdm matplotlib

expect 'live objects +0$' inside $ferrocl demo
expect 'are correct on ferrocl$' inside $python pyopencl_add.py
expect '^\+0\.0 \+0\.6' inside $ferrocl run --leaks -- $python particles.py loop.png
[ -s old/loop.png ] || fail "there is no plot"
