#!/bin/bash
# Installs the release build to a prefix and to a staging folder, registers it for one user, and removes it all.
# shellcheck source=packaging/tests/common.sh
source "$(dirname "$0")/common.sh"

make --silent -C "$root" install PREFIX="$work/prefix"
ferrocl=$work/prefix/bin/ferrocl
library=$work/prefix/lib/ferrocl/libferrocl.so

is_small "$library"
has_notices prefix/share/doc/ferrocl
needs=$(readelf --dynamic "$library" | grep NEEDED | grep -Ev '\[(libc|libm|libgcc_s|ld-linux[-a-z0-9]*)\.so' || true)
[ -z "$needs" ] || fail "the library needs more than the C runtime: $needs"

expect '^ *--save-kernels' man --manpath prefix/share/man ferrocl-run
# shellcheck disable=SC2016 # for the inner shell
expect '^--leaks$' bash -c 'source prefix/share/bash-completion/completions/ferrocl
    COMP_WORDS=(ferrocl run --le) COMP_CWORD=2 && _ferrocl ferrocl --le run && echo "${COMPREPLY[@]}"'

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
