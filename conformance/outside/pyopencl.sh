#!/bin/bash
# pyopencl.sh [OPTIONS]: the tests in the source package of python3's PyOpenCL, with options for pytest.
# shellcheck source=conformance/common.sh
source "$(dirname "$0")/../common.sh"

version=$(python3 -c 'import importlib.metadata; print(importlib.metadata.version("pyopencl"))')
python3 -m pip --quiet --disable-pip-version-check download --no-deps --no-binary pyopencl "pyopencl==$version"
tar --extract --file pyopencl-*.tar.gz --strip-components 1 --wildcards '*/test/*'
cd test
# test_get_info reads an attribute that PyOpenCL's own Image lacks, on any third-party device with images.
python3 -m pytest --quiet --disable-warnings --deselect test_wrapper.py::test_get_info "$@"
