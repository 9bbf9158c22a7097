#!/bin/bash
# Installs the release build to a prefix and to a staging folder, registers it for one user, and removes it all.
# shellcheck source=conformance/common.sh
source "$(dirname "$0")/../../conformance/common.sh"

make --silent -C "$root" install PREFIX="$work/prefix"
ferrocl=$work/prefix/bin/ferrocl
library=$work/prefix/lib/ferrocl/libferrocl.so

bytes=$(stat -c %s "$library")
echo "The stripped library has $bytes bytes"
((bytes < 15000000)) || fail "the library is over 15 MB"
needs=$(readelf --dynamic "$library" | grep NEEDED | grep -Ev '\[(libc|libm|libgcc_s|ld-linux[-a-z0-9]*)\.so' || true)
[ -z "$needs" ] || fail "the library needs more than the C runtime: $needs"

vector_add env OCL_ICD_VENDORS="$work/prefix/etc/OpenCL/vendors/"
vector_add "$ferrocl" run --

expect "export OCL_ICD_VENDORS='$XDG_CONFIG_HOME/ferrocl/vendors/'" "$ferrocl" register --user
expect 'Programs see ferrocl' env OCL_ICD_VENDORS="$XDG_CONFIG_HOME/ferrocl/vendors/" "$ferrocl" info
expect 'Programs do not see ferrocl' env OCL_ICD_VENDORS="$work/prefix/bin" "$ferrocl" info
"$ferrocl" unregister --user
[ ! -e "$XDG_CONFIG_HOME/ferrocl" ] || fail "unregister left files behind"

make --silent -C "$root" install PREFIX=/usr DESTDIR="$work/stage"
expect '^/usr/lib/ferrocl/libferrocl.so$' cat stage/etc/OpenCL/vendors/ferrocl.icd

make --silent -C "$root" uninstall PREFIX="$work/prefix"
make --silent -C "$root" uninstall PREFIX=/usr DESTDIR="$work/stage"
left=$(find prefix stage -type f -o -name '*ferrocl*')
[ -z "$left" ] || fail "uninstall left $left"
