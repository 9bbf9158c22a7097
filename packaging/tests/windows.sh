#!/bin/bash
# The zip for Windows under Wine, as a user meets it. `.ci/run windows` makes it and sets Wine up.
# shellcheck source=packaging/tests/common.sh
source "$(dirname "$0")/common.sh"

python3 -m zipfile --extract "$CARGO_TARGET_DIR/ferrocl-$version-windows-x86_64.zip" .
mv "ferrocl-$version-windows-x86_64" "with space"
has_notices "with space"
is_small "with space/ferrocl.dll"
ferrocl() { wine "with space/ferrocl.exe" "$@" | tr -d '\r'; }
clean_up() { ferrocl unregister >/dev/null; }
# ends_with STATUS COMMAND...
ends_with() { if "${@:2}"; then fail "${*:2} succeeded"; else (($? == $1)); fi; }
# The headers alone, as /usr/include has those of another C library too.
ln -s /usr/include/CL "with space/include/CL"
compile() {
    x86_64-w64-mingw32-gcc -g -I "with space/include" "$@" "$WINEPREFIX/drive_c/windows/system32/opencl.dll"
}
compile "$root/examples/vector_add.c" -o vector_add.exe
compile "$root/examples/leaks/missing_release.c" -o leak.exe
compile "$root/examples/faults/launch.c" -o launch.exe
compile -shared -DLIBRARY "$root/packaging/tests/windows_ending.c" -o ending.dll
compile "$root/packaging/tests/windows_ending.c" ending.dll -o ending.exe

ferrocl unregister
expect 'do not see ferrocl.*ferrocl register' ferrocl info
WINEDLLOVERRIDES=opencl= expect 'no OpenCL loader.*OpenCL-SDK' ferrocl info
# Every process of Wine's is elevated.
expect 'elevated process' ends_with 1 ferrocl run ./vector_add.exe

expect 'OCL_ICD_FILENAMES' ferrocl register --user
expect 'with space.ferrocl.dll' wine reg query 'HKCU\Environment'
expect 'Removed' ferrocl unregister --user
expect 'Nothing to remove' ferrocl unregister --user

expect 'Khronos' ferrocl register
expect 'Programs see ferrocl' ferrocl info
expect 'are correct on ferrocl' wine vector_add.exe
expect 'no leaks' ferrocl run --leaks --check=all ./vector_add.exe
expect 'add +1 ' ferrocl run --profile ./vector_add.exe
expect 'created in .* at .*[ch]:[0-9]+' ends_with 23 ferrocl run --leaks ./leak.exe
expect 'data race in local memory' ends_with 24 ferrocl run --check=all ./launch.exe "$root/examples/faults/race.cl"
expect 'the wait ended with -5' timeout 60 wine ending.exe
for backend in $(ferrocl info | sed -n 's/^ *back ends *//p'); do
    FERROCL_BACKEND=$backend expect 'unwound to main' timeout 60 wine ending.exe fault
done

mkdir "заголовки here" && echo '#define SEVEN 7' >"заголовки here/seven.h"
printf '#include "seven.h"\r\nkernel void k(global int *a) { *a = SEVEN; }\r\n' >seven.cl
expect '= 7' ferrocl build seven.cl -I ".\\заголовки here\\" --emit preprocessed
