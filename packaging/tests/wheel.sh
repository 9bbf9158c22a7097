#!/bin/bash
# wheel.sh [git]: installs the wheel that `make wheel` left, or with `git` the committed source by its URL, in a new
# Python environment.
# shellcheck source=packaging/tests/common.sh
source "$(dirname "$0")/common.sh"

python3 -m venv --without-pip environment
pip() { python3 -m pip --python environment/bin/python "$@"; }
if [ "${1-}" = git ]; then
    pip install --no-compile "git+file://$root" "$pyopencl" tqdm matplotlib
else
    wheel=$(wheel_for "manylinux2014_$(uname -m)*")
    "$CARGO_TARGET_DIR/wheel-tools/bin/auditwheel" show "$wheel" | xargs >audit
    expect 'consistent with the following platform tag: manylinux_2_17_' cat audit
    pip install --no-compile "$wheel" "$pyopencl" tqdm matplotlib
    is_small environment/lib/*/site-packages/pyopencl/.libs/libferrocl.so
fi
has_notices environment/lib/*/site-packages/ferrocl-*.dist-info/licenses

ferrocl=environment/bin/ferrocl
expect 'live objects +0$' $ferrocl demo
expect 'are correct on ferrocl$' env -i environment/bin/python "$root/packaging/tests/pyopencl_add.py"
expect '^\+0\.0 \+0\.6' $ferrocl run --leaks -- environment/bin/python "$root/examples/particles.py" loop.png
vector_add $ferrocl run --

# The manylinux build has an unwinder of its own.
cc -g "$root/examples/leaks/missing_release.c" -o leak -lOpenCL
FERROCL_LEAKS=1 expect 'at .*missing_release.c:[0-9]+' $ferrocl run -- ./leak

pip uninstall --yes ferrocl
left=$(find environment -iname '*ferrocl*')
[ -z "$left" ] || fail "pip left $left"
environment/bin/python -c 'import pyopencl'
