#!/bin/bash
# deb.sh FOLDER: packs the release build as FOLDER/ferrocl_VERSION_ARCHITECTURE.deb. `make deb` runs it.
set -euo pipefail
umask 022
output=$(realpath "$1")
source=$(realpath "$(dirname "$0")/..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

make --silent -C "$source" install PREFIX=/usr DESTDIR="$work/root"
cp "$source/LICENSE-MIT" root/usr/share/doc/ferrocl/copyright

# dpkg-shlibdeps insists on a source package's control file.
mkdir debian root/DEBIAN
touch debian/control
libraries=$(dpkg-shlibdeps -O root/usr/bin/ferrocl root/usr/lib/ferrocl/libferrocl.so)

# The .icd file is not listed as a conffile, so that a plain removal takes it away too.
cat >root/DEBIAN/control <<END
Package: ferrocl
Version: $(root/usr/bin/ferrocl --version | cut -d ' ' -f 2)
Architecture: $(dpkg --print-architecture)
Maintainer: ${DEBFULLNAME:-The ferrocl contributors}${DEBEMAIL:+ <$DEBEMAIL>}
Installed-Size: $(du -sk root | cut -f 1)
Depends: ${libraries#shlibs:Depends=}, ocl-icd-libopencl1 | libopencl1
Provides: opencl-icd
Section: libs
Priority: optional
Description: OpenCL 1.2 driver for CPUs
 Runs OpenCL programs on the processor, with its own vectorising compiler.
 The ferrocl command finds leaked objects and bad memory accesses in them.
END
(cd root && find etc usr -type f -exec md5sum {} + >DEBIAN/md5sums)
dpkg-deb --root-owner-group --build root "$output"
