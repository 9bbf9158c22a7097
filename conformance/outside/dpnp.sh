#!/bin/bash
# dpnp.sh [OPTIONS]: the tests of python3's dpnp for its arrays and their functions, with options for pytest.
# shellcheck source=conformance/common.sh
source "$(dirname "$0")/../common.sh"

# The wheels put the SYCL runtime where no loader of libraries looks.
LD_LIBRARY_PATH=$(python3 -c 'import sys; print(sys.prefix)')/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
export LD_LIBRARY_PATH
expect ferrocl python3 -c 'import dpctl; print(dpctl.select_default_device().sycl_platform.name)'
# These two ask for a fixture that the package lacks.
python3 -m pytest --quiet --disable-warnings -p no:cacheprovider --pyargs dpnp.tests.tensor \
    -k 'not (test_cbrt_special_cases or test_sqrt_special_cases)' "$@"
