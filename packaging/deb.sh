#!/bin/bash
# deb.sh FOLDER: packs the release build as FOLDER/ferrocl_VERSION_ARCHITECTURE.deb. `make deb` runs it.
folder=$(realpath "$1")
# shellcheck source=packaging/common.sh
source "$(dirname "$0")/common.sh"

maintainer="${DEBFULLNAME:-The ferrocl contributors}${DEBEMAIL:+ <$DEBEMAIL>}"
make --silent install PREFIX=/usr DESTDIR="$work/root" ZSHDIR=/usr/share/zsh/vendor-completions
cd "$work" || exit

documents=root/usr/share/doc/ferrocl
cat - $documents/LICENSE-MIT >$documents/copyright <<END
ferrocl is under the MIT licence below or, at your choice, the Apache License 2.0, which is in
/usr/share/common-licenses/Apache-2.0. THIRD-PARTY-NOTICES, beside this file, has the notices of the crates in it.

END
rm $documents/LICENSE-*
gzip -9n <$documents/CHANGELOG.md >$documents/changelog.gz
gzip -9n root/usr/share/man/man1/*

install -D -m 644 /dev/stdin root/usr/share/lintian/overrides/ferrocl <<END
# A conffile would outlive \`apt remove\`, and name a library that is gone.
ferrocl: file-in-etc-not-marked-as-conffile [etc/OpenCL/vendors/ferrocl.icd]
END
[ -n "${DEBEMAIL-}" ] || cat >>root/usr/share/lintian/overrides/ferrocl <<END
# The project has no address. DEBEMAIL gives the package one.
ferrocl: malformed-contact Maintainer *
END

# dpkg-shlibdeps insists on a source package's control file.
mkdir debian root/DEBIAN
touch debian/control
libraries=$(dpkg-shlibdeps -O root/usr/bin/ferrocl root/usr/lib/ferrocl/libferrocl.so)

cat >root/DEBIAN/control <<END
Package: ferrocl
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: $maintainer
Installed-Size: $(du -sk root | cut -f 1)
Depends: ${libraries#shlibs:Depends=}, ocl-icd-libopencl1 | libopencl1
Provides: opencl-icd
Section: libs
Priority: optional
Description: OpenCL driver for CPUs
 Runs OpenCL programs on the processor, with its own vectorising compiler.
 The ferrocl command finds leaked objects and bad memory accesses in them.
END
(cd root && find etc usr -type f -exec md5sum {} + >DEBIAN/md5sums)
dpkg-deb --root-owner-group --build root "$folder"
