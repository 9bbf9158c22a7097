#!/bin/bash
# Builds the Debian package, installs it on this system, and removes it. Needs root.
# shellcheck source=packaging/tests/common.sh
source "$(dirname "$0")/common.sh"

registration=/etc/OpenCL/vendors/ferrocl.icd
[ ! -e $registration ] || fail "ferrocl is already registered here, and this test would remove it"
"$root/packaging/deb.sh" "$work"
lintian --allow-root --fail-on error ferrocl_*.deb
# Not the installed files, since small systems tell dpkg to leave documents out.
dpkg --extract ferrocl_*.deb contents
has_notices contents/usr/share/doc/ferrocl
expect 'ferrocl-register' man --manpath contents/usr/share/man ferrocl

clean_up() { [ ! -e $registration ] || dpkg --remove ferrocl; }
dpkg --install ferrocl_*.deb
mapfile -t paths < <(dpkg --listfiles ferrocl | grep ferrocl)
expect 'Programs see ferrocl' /usr/bin/ferrocl info
# Other drivers may be installed too, and the example takes the first.
vector_add env OCL_ICD_VENDORS=ferrocl.icd

dpkg --remove ferrocl
for path in "${paths[@]}"; do
    [ ! -e "$path" ] || fail "the removal left $path"
done
! dpkg --status ferrocl 2>/dev/null || fail "the removal left the package half installed"
