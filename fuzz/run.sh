#!/bin/bash
# run.sh module|binary|source SECONDS [FILE...]: fuzzes one reader, through code generation, within 4 GiB. It starts from
# the project's own kernels, or from the files given. Modules are made of those by clang-15 and llvm-spirv-15.
here=$PWD
# shellcheck source=conformance/common.sh
source "$(dirname "$0")/../conformance/common.sh"

target=$1 seconds=$2
shift 2
seeds=()
for file; do seeds+=("$(cd "$here" && realpath "$file")"); done
if (($# == 0)); then
    sources=("$root"/examples/{,faults/}*.cl "$root"/conformance/tests/driver/spirv/*.cl "$root"/clc-frontend/tests/*.cl)
    [ "$target" = module ] || seeds+=("${sources[@]}")
    [ "$target" != binary ] || seeds+=("$root"/clc-frontend/fixtures/*.bin)
    [ "$target" = source ] || for source in "${sources[@]}"; do
        for level in -O0 -O2; do
            module=$work/${#seeds[@]}.spv
            if "$root/conformance/outside/offline_compiler.sh" --source "$source" --output "$module" -- \
                -cl-std=CL3.0 $level 2>/dev/null; then seeds+=("$module"); fi
        done
    done
fi

(cd "$root" && RUSTC_WORKSPACE_WRAPPER=$root/fuzz/instrument.sh \
    cargo build --quiet --locked --release -p ferrocl-fuzz --target-dir "$CARGO_TARGET_DIR/fuzz")
folder=$CARGO_TARGET_DIR/fuzz/$target
ulimit -v $((4 << 20))
"$CARGO_TARGET_DIR/fuzz/release/ferrocl-fuzz" "$target" "$seconds" "$folder" "${seeds[@]}" ||
    fail "the inputs at fault are in $folder, as 'current' or 'panic-*'"
