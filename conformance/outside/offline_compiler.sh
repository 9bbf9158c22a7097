#!/bin/bash
# offline_compiler.sh --source FILE --output FILE -- [BUILD OPTIONS]: OpenCL C to SPIR-V by clang and llvm-spirv, as the
# Khronos suite's --compilation-program. CLANG and LLVM_SPIRV name other versions of those.
set -euo pipefail

while (($#)); do
    case $1 in
    --source=*) source=${1#*=} ;;
    --output=*) output=${1#*=} ;;
    --source) source=$2 && shift ;;
    --output) output=$2 && shift ;;
    --) shift && break ;;
    esac
    shift
done
# clang-15 knows no OpenCL C 3.1.
set -- "${@/#-cl-std=CL3.1/-cl-std=CL3.0}"
# The last two are what the device lacks.
features=+all,-__opencl_c_pipes,-__opencl_c_device_enqueue
extensions=+SPV_INTEL_arbitrary_precision_integers,+SPV_INTEL_vector_compute,+SPV_KHR_bit_instructions,+SPV_INTEL_subgroups
trap 'rm -f "$output.bc"' EXIT

translate() {
    "${CLANG:-clang-15}" -c -x cl -target spir64 -O2 -Xclang -no-opaque-pointers -Xclang "-cl-ext=$features" -emit-llvm \
        "$@" "$source" -o "$output.bc" && "${LLVM_SPIRV:-llvm-spirv-15}" "--spirv-ext=$extensions" "$output.bc" -o "$output"
}

# llvm-spirv cannot translate all that the optimiser makes.
translate "$@" || translate "$@" -O0
