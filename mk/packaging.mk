# SPDX-License-Identifier: BSD-2-Clause
# What `make install` adds to the executables, the .deb, the OCI image and the arm64 build.

.PHONY: install-extras manual-test deb deb-lint image arm64
INSTALL_STEPS += install-extras

MAN_PAGES := $(BUILD)/man
DEB := $(BUILD)/oomward.deb
IMAGE := $(BUILD)/oomward-image.tar
SHARE = $(DESTDIR)$(PREFIX)/share
UNIT_DIR ?= $(PREFIX)/lib/systemd/system

all: $(MAN_PAGES)/oomward.8

$(MAN_PAGES)/oomward.8: $(BUILD)/bin/oomward $(wildcard packaging/man/*) packaging/oomward.conf
	packaging/man/build $< $(@D)

# The configuration goes to share/ as a sample: in /etc it would turn `oomward run` into a dry run.
install-extras: $(MAN_PAGES)/oomward.8
	install -D -m 644 -t $(SHARE)/man/man8 $(MAN_PAGES)/*.8
	install -D -m 644 -t $(SHARE)/man/man5 $(MAN_PAGES)/*.5
	install -D -m 644 -t $(SHARE)/oomward packaging/oomward.conf
	install -D -m 644 packaging/completion/oomward.bash $(SHARE)/bash-completion/completions/oomward
	install -D -m 644 packaging/completion/oomward.zsh $(SHARE)/zsh/vendor-completions/_oomward
	install -D -m 644 packaging/systemd/sysusers.conf $(DESTDIR)$(PREFIX)/lib/sysusers.d/oomward.conf
	install -D -m 644 -t $(DESTDIR)$(UNIT_DIR) packaging/systemd/*.service
	sed -i 's|@BINDIR@|$(PREFIX)/bin|' $(DESTDIR)$(UNIT_DIR)/oomward*.service

manual-test: $(MAN_PAGES)/oomward.8
	@tools/install-packages groff-base zsh
	tests/packaging/manual $(BUILD)/bin/oomward $(MAN_PAGES)

deb:
	@tools/install-packages $(BUILD_PACKAGES) build-essential debhelper
	packaging/debian/build $(BUILD)/deb $(VERSION) $(BUILD_PACKAGES)
	cp $(BUILD)/deb/oomward_$(VERSION)_*.deb $(DEB)

deb-lint: deb
	@tools/install-packages lintian
	lintian --fail-on error,warning $(BUILD)/deb/*.changes

image: all
	@tools/install-packages umoci
	packaging/image/build $(BUILD) $(VERSION) $(IMAGE)

ARM64 := $(abspath $(BUILD))/arm64

$(ARM64)/sysroot/unpacked: packaging/sysroot
	packaging/sysroot $(@D) arm64 libc6-dev libgcc-12-dev $(filter %-dev,$(BUILD_PACKAGES))
	touch $@

arm64: deps $(ARM64)/sysroot/unpacked
	@tools/install-packages binutils-aarch64-linux-gnu
	$(MAKE) programs BUILD=$(BUILD)/arm64 MACHINE=aarch64 SYSROOT=$(ARM64)/sysroot
