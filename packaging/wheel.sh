#!/bin/bash
# wheel.sh: builds for glibc 2.17 on this kind of processor, and packs a manylinux2014 wheel.
# wheel.sh TARGET: packs the cross build for that target.
# shellcheck source=packaging/common.sh
source "$(dirname "$0")/common.sh"

tools=$output/wheel-tools
if ! cmp -s packaging/requirements.txt "$tools/requirements.txt"; then
    python3 -m venv "$tools"
    "$tools/bin/pip" install --quiet --disable-pip-version-check --requirement packaging/requirements.txt
    cp packaging/requirements.txt "$tools"
fi
export PATH=$tools/bin:$PATH

if (($# == 0)); then
    processor=$(uname -m)
    target=$processor-unknown-linux-gnu policy=manylinux2014_$processor
    # A folder of its own, since cargo builds everything again whenever the linker changes.
    cargo zigbuild --release --locked --target "$target.2.17" --target-dir "$output/manylinux"
    install -D -s -t "$work/files" "$output/manylinux/$target"/release/{ferrocl,libferrocl.so}
else
    # The oldest glibc that has the build's symbols.
    target=$1 policy=auto
    copy_stripped "$target" "$work/files"
fi

export FERROCL_WHEEL_FILES=$work/files
if [[ $target == *-windows-* ]]; then
    FERROCL_WHEEL_PLATFORM=win_amd64 hatchling build --target wheel --directory "$output"
else
    FERROCL_WHEEL_PLATFORM=linux_${target%%-*} hatchling build --target wheel --directory "$work" >/dev/null
    # Gives the wheel its tag, or fails if the build needs more than the policy allows.
    auditwheel repair --plat "$policy" --wheel-dir "$output" "$work"/*.whl
fi
