#!/bin/bash
# wheel.sh [git]: installs the wheel, or with `git` the committed source by its URL, in a new Python environment.
# shellcheck source=conformance/common.sh
source "$(dirname "$0")/../../conformance/common.sh"

python3 -m venv --without-pip environment
pip() { python3 -m pip --python environment/bin/python --quiet --disable-pip-version-check "$@"; }
if [ "${1-}" = git ]; then
    pip install --no-compile "git+file://$root" pyopencl
else
    pip wheel --no-deps --wheel-dir wheels "$root"
    pip install --no-compile wheels/ferrocl-*.whl pyopencl
fi

expect 'are correct on ferrocl$' env -i environment/bin/python "$root/packaging/tests/pyopencl_add.py"
expect 'are correct on ferrocl$' environment/bin/ferrocl run -- environment/bin/python "$root/packaging/tests/pyopencl_add.py"
vector_add environment/bin/ferrocl run --

pip uninstall --yes ferrocl
left=$(find environment -iname '*ferrocl*')
[ -z "$left" ] || fail "pip left $left"
environment/bin/python -c 'import pyopencl'
