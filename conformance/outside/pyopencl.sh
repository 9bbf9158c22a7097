#!/bin/bash
# pyopencl.sh [OPTIONS]: the tests in the source package of python3's PyOpenCL, with options for pytest.
# shellcheck source=conformance/common.sh
source "$(dirname "$0")/../common.sh"

version=$(python3 -c 'import importlib.metadata; print(importlib.metadata.version("pyopencl"))')
python3 -m pip --quiet --disable-pip-version-check download --no-deps --no-binary pyopencl "pyopencl==$version"
tar --extract --file pyopencl-*.tar.gz --strip-components 1 --wildcards '*/test/*'
cd test
python3 -m pytest --quiet --disable-warnings "$@"
