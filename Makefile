# make && make install, with the usual PREFIX and DESTDIR. `install` builds nothing, so it can run as root.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DOCDIR ?= $(PREFIX)/share/doc/ferrocl
# Loaders read only /etc. Any other prefix keeps its files to itself.
SYSCONFDIR ?= $(if $(filter /usr /usr/local,$(PREFIX)),/etc,$(PREFIX)/etc)
CARGO_TARGET_DIR ?= target
STRIP ?= strip

built = $(CARGO_TARGET_DIR)/release
library = $(LIBDIR)/ferrocl/libferrocl.so
vendors = $(SYSCONFDIR)/OpenCL/vendors

.PHONY: all install uninstall deb

all:
	cargo build --release --locked

install:
	install -D -s --strip-program="$(STRIP)" "$(built)/ferrocl" "$(DESTDIR)$(BINDIR)/ferrocl"
	install -D -s --strip-program="$(STRIP)" -m 644 "$(built)/libferrocl.so" "$(DESTDIR)$(library)"
	install -D -m 644 include/cl_ferrocl.h "$(DESTDIR)$(INCLUDEDIR)/cl_ferrocl.h"
	install -D -m 644 -t "$(DESTDIR)$(DOCDIR)" README.md LICENSE-APACHE LICENSE-MIT
	install -D -m 644 -t "$(DESTDIR)$(DOCDIR)/docs" docs/*.*
	install -D -m 644 -t "$(DESTDIR)$(DOCDIR)/docs/internals" docs/internals/*
	echo "$(library)" | install -D -m 644 /dev/stdin "$(DESTDIR)$(vendors)/ferrocl.icd"

uninstall:
	rm -f "$(DESTDIR)$(BINDIR)/ferrocl" "$(DESTDIR)$(library)" "$(DESTDIR)$(vendors)/ferrocl.icd"
	rm -f "$(DESTDIR)$(INCLUDEDIR)/cl_ferrocl.h"
	for file in README.md LICENSE-APACHE LICENSE-MIT docs/*.* docs/internals/*; do rm -f "$(DESTDIR)$(DOCDIR)/$$file"; done
	-rmdir "$(DESTDIR)$(LIBDIR)/ferrocl" "$(DESTDIR)$(DOCDIR)/docs/internals" "$(DESTDIR)$(DOCDIR)/docs" "$(DESTDIR)$(DOCDIR)"

deb: all
	packaging/deb.sh "$(CARGO_TARGET_DIR)"
