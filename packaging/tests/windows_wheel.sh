#!/bin/bash
# The wheel for Windows, installed by a Python for Windows. `.ci/run windows` makes it and sets Wine up. Needs micromamba.
# shellcheck source=packaging/tests/common.sh
source "$(dirname "$0")/common.sh"

wheel=$(wheel_for win_amd64)
# Later Pythons ask WMI about the machine, which Wine 8 cannot answer.
micromamba create --quiet --yes --prefix "$work/python" --channel conda-forge --platform win-64 python=3.11
python3 -m pip download --only-binary :all: --platform win_amd64 --python-version 3.11 --dest wheels pip "$pyopencl"
export WINEDLLOVERRIDES="$WINEDLLOVERRIDES;ucrtbase=n,b" WINEPATH=$work/python/Library/bin
# Under Wine, Python needs pipes for its standard streams.
windows() { : | wine "$@" 2>&1 | tr -d '\r'; }
pip() { PYTHONPATH=$(echo wheels/pip-*.whl) windows python/python.exe -m pip "$@"; }

pip install --no-compile --no-warn-script-location --no-index --find-links wheels "$wheel" pyopencl
has_notices python/Lib/site-packages/ferrocl-*.dist-info/licenses
ferrocl=python/Scripts/ferrocl.exe
clean_up() { windows $ferrocl unregister >/dev/null; }
expect 'Scripts.ferrocl.dll' windows $ferrocl register
expect 'are correct on ferrocl$' windows python/python.exe "$root/packaging/tests/pyopencl_add.py"
