# make && make install, with the usual PREFIX and DESTDIR. `install` builds nothing, so it can run as root.
# Each package is one target, and lands in cargo's target folder: see docs/installing.md.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
DOCDIR ?= $(DATADIR)/doc/ferrocl
MANDIR ?= $(DATADIR)/man
ZSHDIR ?= $(DATADIR)/zsh/site-functions
# Loaders read only /etc. Any other prefix keeps its files to itself.
SYSCONFDIR ?= $(if $(filter /usr /usr/local,$(PREFIX)),/etc,$(PREFIX)/etc)
CARGO_TARGET_DIR ?= target
STRIP ?= strip
export CARGO_TARGET_DIR

built = $(CARGO_TARGET_DIR)/release
library = $(LIBDIR)/ferrocl/libferrocl.so
vendors = $(SYSCONFDIR)/OpenCL/vendors
bash_completions = $(DATADIR)/bash-completion/completions/ferrocl
fish_completions = $(DATADIR)/fish/vendor_completions.d/ferrocl.fish
documents = $(wildcard *.md LICENSE-* THIRD-PARTY-NOTICES docs/*.* docs/internals/*)
aarch64 = aarch64-unknown-linux-gnu
windows = x86_64-pc-windows-gnu

# $(call install_output,COMMAND,FILE)
install_output = text=$$($(1)) && printf '%s\n' "$$text" | install -D -m 644 /dev/stdin "$(DESTDIR)$(2)"

.PHONY: all install uninstall deb wheel wheel-aarch64 wheel-windows zip notices $(aarch64) $(windows)

all:
	cargo build --release --locked

install:
	install -D -s --strip-program="$(STRIP)" "$(built)/ferrocl" "$(DESTDIR)$(BINDIR)/ferrocl"
	install -D -s --strip-program="$(STRIP)" -m 644 "$(built)/libferrocl.so" "$(DESTDIR)$(library)"
	install -D -m 644 include/cl_ferrocl.h "$(DESTDIR)$(INCLUDEDIR)/cl_ferrocl.h"
	for file in $(documents); do install -D -m 644 $$file "$(DESTDIR)$(DOCDIR)/$$file" || exit; done
	umask 022 && "$(built)/ferrocl" manual "$(DESTDIR)$(MANDIR)/man1"
	$(call install_output,"$(built)/ferrocl" completions bash,$(bash_completions))
	$(call install_output,"$(built)/ferrocl" completions fish,$(fish_completions))
	$(call install_output,"$(built)/ferrocl" completions zsh,$(ZSHDIR)/_ferrocl)
	$(call install_output,echo "$(library)",$(vendors)/ferrocl.icd)

uninstall:
	rm -f "$(DESTDIR)$(BINDIR)/ferrocl" "$(DESTDIR)$(library)" "$(DESTDIR)$(vendors)/ferrocl.icd"
	rm -f "$(DESTDIR)$(INCLUDEDIR)/cl_ferrocl.h"
	rm -f "$(DESTDIR)$(MANDIR)"/man1/ferrocl.1 "$(DESTDIR)$(MANDIR)"/man1/ferrocl-*.1
	rm -f "$(DESTDIR)$(bash_completions)" "$(DESTDIR)$(fish_completions)" "$(DESTDIR)$(ZSHDIR)/_ferrocl"
	for file in $(documents); do rm -f "$(DESTDIR)$(DOCDIR)/$$file"; done
	-rmdir "$(DESTDIR)$(LIBDIR)/ferrocl" "$(DESTDIR)$(DOCDIR)"/docs/internals "$(DESTDIR)$(DOCDIR)"/docs "$(DESTDIR)$(DOCDIR)"

deb: all
	packaging/deb.sh "$(CARGO_TARGET_DIR)"

wheel:
	packaging/wheel.sh

wheel-aarch64: $(aarch64)
	packaging/wheel.sh $<

wheel-windows: $(windows)
	packaging/wheel.sh $<

zip: $(windows)
	packaging/zip.sh

$(aarch64): export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER ?= aarch64-linux-gnu-gcc
$(aarch64) $(windows):
	cargo build --release --locked --target $@

notices:
	text=$$(python3 packaging/notices.py) && printf '%s\n' "$$text" >THIRD-PARTY-NOTICES
