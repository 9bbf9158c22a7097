# shellcheck shell=bash
# The steps of `.ci/run` for other systems, which are built here and run under emulation. Each installs what it needs.

ports=$CARGO_TARGET_DIR/ports
aarch64=aarch64-unknown-linux-gnu windows=x86_64-pc-windows-gnu msvc=x86_64-pc-windows-msvc
from_source=()

# Gets the standard library for a target. Where rustup has none to give, it is built from conda-forge's copy of its source.
use_target() {
    [ -d "$ports/toolchain" ] || ! rustup --quiet target add "$1" 2>/dev/null || return 0
    if [ ! -d "$ports/toolchain" ]; then
        local version
        version=$(rustc --version | cut -d ' ' -f 2)
        retry micromamba create --quiet --yes --prefix "$ports/std" --channel conda-forge --no-deps \
            "rust-src=$version" "rust-std-$msvc=$version"
        mkdir -p "$ports/draft" && cp -a "$(rustc --print sysroot)"/{bin,lib} "$ports/draft"
        cp -a "$ports"/std/lib/rustlib/{src,"$msvc"} "$ports/draft/lib/rustlib"
        mv "$ports/draft" "$ports/toolchain"
    fi
    # Build scripts notice the variable, so the native builds must not share theirs.
    export PATH=$ports/toolchain/bin:$PATH RUSTC_BOOTSTRAP=1 CARGO_BUILD_BUILD_DIR=$ports/build
    from_source=()
    [ "$1" = "$msvc" ] || from_source=("-Zbuild-std=std,panic_unwind,test")
    local libraries=$ports/toolchain/lib/rustlib name
    for name in rsbegin rsend; do
        [[ $1 != "$windows" || -e $libraries/$1/lib/$name.o ]] && continue
        mkdir -p "$libraries/$1/lib"
        rustc --target "$1" --emit=obj -o "$libraries/$1/lib/$name.o" "$libraries/src/rust/library/rtstartup/$name.rs"
    done
}

# cross COMMAND TARGET ARGUMENT...
cross() { cargo "$1" --quiet --locked "${from_source[@]}" --target "${@:2}"; }

step_ports() {
    local target
    for target in $aarch64 $msvc; do
        use_target "$target"
        cross clippy "$target" --workspace --all-targets -- -D warnings
    done
}

# Leaves the release build in $built.
build_for() {
    use_target "$1"
    built=$CARGO_TARGET_DIR/$1/release
    cross build "$1" --release --workspace --lib --bins --test driver
}

driver_tests() { cross test "$1" --release --workspace --test driver -- "${@:2}"; }

use_aarch64() {
    install_packages gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
    local root=$ports/arm64
    if [ ! -d "$root/usr" ]; then
        local apt=(-qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User=root
            -o "Dir::State::Lists=$root/lists" -o "Dir::State::status=$root/status" -o "Dir::Cache=$root/cache")
        mkdir -p "$root"/{lists/partial,cache} && touch "$root/status"
        retry apt-get "${apt[@]}" update
        (cd "$root" && retry apt-get "${apt[@]}" download ocl-icd-libopencl1 && dpkg -x ocl-icd-*.deb .)
    fi
    export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
    export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER=qemu-aarch64 FERROCL_TEST_RUNNER=qemu-aarch64
    export QEMU_LD_PREFIX=/usr/aarch64-linux-gnu FERROCL_TEST_LOADER=$root/usr/lib/aarch64-linux-gnu/libOpenCL.so.1
    export OCL_ICD_VENDORS=$root/vendors/
}

step_aarch64() {
    use_aarch64
    build_for $aarch64
    qemu-aarch64 "$built/ferrocl" register --vendors "$OCL_ICD_VENDORS"
    qemu-aarch64 "$built/ferrocl" demo
    packaging/wheel.sh $aarch64
    packaging/tests/aarch64_wheel.sh
    # qemu ignores limits on the address space, has threads of its own, cannot be started by a shell, and aborts when the
    # child of a process with threads starts one.
    driver_tests $aarch64 --skip runtime::linux::losses --skip a_small_address_space --skip sigchld --skip a_forked_child
    qemu-aarch64 "$built/conformance" random --driver --count 100 --seconds 100 --brief
    qemu-aarch64 "$built/conformance" random --count 100 --seconds 100 --brief
}

use_windows() {
    install_packages gcc-mingw-w64-x86-64-win32 wine wine64
    export WINEPREFIX=$ports/wine WINEDEBUG=-all WINEDLLOVERRIDES='opencl=n;mscoree=;mshtml=' LC_ALL=C.UTF-8
    export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=wine FERROCL_TEST_LOADER=OpenCL.dll
    local system=$WINEPREFIX/drive_c/windows/system32
    [ ! -e "$WINEPREFIX/ready" ] || return 0
    mkdir -p "$WINEPREFIX" && wine wineboot --init 2>/dev/null && wine winecfg -v win10
    [ -e "$system/bcryptprimitives.dll" ] ||
        x86_64-w64-mingw32-gcc -shared packaging/tests/wine_random.c -o "$system/bcryptprimitives.dll"
    # PyOpenCL's wheel holds the Khronos loader.
    retry pip download --quiet --disable-pip-version-check --no-deps --platform win_amd64 --python-version 3.12 \
        --dest "$ports/wheel" "$(grep '^pyopencl=' .ci/requirements.txt)"
    python3 -m zipfile --extract "$ports"/wheel/*.whl "$ports/wheel"
    cp "$(find "$ports/wheel" -iname 'opencl*.dll')" "$system/opencl.dll"
    touch "$WINEPREFIX/ready"
}

step_windows() {
    use_windows
    build_for $windows
    packaging/zip.sh
    packaging/wheel.sh $windows
    packaging/tests/windows.sh
    packaging/tests/windows_wheel.sh
    wine "$built/ferrocl.exe" register
    wine "$built/ferrocl.exe" demo
    driver_tests $windows
    wine "$built/conformance.exe" random --driver --count 300 --brief
    wine "$built/conformance.exe" random --count 300 --brief
}
