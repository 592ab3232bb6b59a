# SPDX-License-Identifier: BSD-2-Clause
# Each part of the tree adds its targets, packages and install steps in mk/.

VERSION := 0.1.0
PREFIX ?= /usr/local
BUILD ?= build
MACHINE ?= $(shell uname -m)
CC := clang
CFLAGS ?= -O2 -g

BUILD_PACKAGES := make clang llvm bpftool libbpf-dev musl-dev libinih-dev libcap-dev
TEST_PACKAGES := libcmocka-dev libclang-rt-14-dev clang-format clang-tidy shellcheck
CLI_LIBS := -lbpf -linih -lcap -lm

# Folders of user/ that both executables hold, and those only the resident agent holds.
SHARED_DIRS := base settings snapshot policy schema recorder
AGENT_DIRS := agent action log

sources_in = $(wildcard $(patsubst %,user/%/*.c,$(1)))
AGENT_SOURCES := $(call sources_in,$(SHARED_DIRS) $(AGENT_DIRS))
CLI_SOURCES := $(filter-out $(call sources_in,$(AGENT_DIRS)),$(wildcard user/*/*.c))

BASE_FLAGS := -std=gnu17 -D_GNU_SOURCE -DOOMWARD_VERSION='"$(VERSION)"' -Iuser -Iinclude \
	-isystem $(BUILD)/generated
WARNINGS := -Wall -Wextra -Werror -Wconversion -Wshadow -Wformat=2 -Wmissing-prototypes \
	-Wstrict-prototypes -Wvla -Wimplicit-fallthrough

# Headers made at build time, and what `make install`, `lint` and `test` run besides their own.
GENERATED :=
INSTALL_STEPS :=
LINT_STEPS :=
TEST_STEPS :=

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.PHONY: all deps test-deps install test clean

include $(filter-out mk/programs.mk mk/checks.mk,$(sort $(wildcard mk/*.mk)))
include mk/programs.mk mk/checks.mk

all: $(CLI) $(AGENT)

deps:
	@tools/install-packages $(BUILD_PACKAGES)

test-deps:
	@tools/install-packages $(BUILD_PACKAGES) $(TEST_PACKAGES)

install: all $(INSTALL_STEPS)
	install -D -m 755 $(CLI) $(DESTDIR)$(PREFIX)/bin/oomward
	install -D -m 755 $(AGENT) $(DESTDIR)$(PREFIX)/libexec/oomward/oomward-agent

# Guests are timed by their own clocks, so nothing is built or linted while one runs.
test: test-deps
	$(MAKE) -j$$(nproc) all lint unit-test
	$(if $(TEST_STEPS),$(MAKE) -j1 $(TEST_STEPS))

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD) -name '*.d' -type f 2>/dev/null)
