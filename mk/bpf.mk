# SPDX-License-Identifier: BSD-2-Clause
# One BPF object for every kernel and architecture, embedded in the command as a skeleton.

BPFTOOL ?= $(or $(shell command -v bpftool),/usr/sbin/bpftool)
BPF_FLAGS := -target bpf -mcpu=v3 -std=gnu17 -ffreestanding -O2 -g -Ivmlinux -Iinclude \
	-idirafter /usr/include/$(shell uname -m)-linux-gnu
BPF_SOURCES := $(wildcard bpf/* vmlinux/*.h) $(addprefix include/oomward/,abi.h growth.h units.h)
SKELETON := $(BUILD)/generated/oomward.skel.h

GENERATED += $(SKELETON)
LINT_STEPS += $(BUILD)/tidy/bpf.ok

# Linking drops the DWARF and keeps the BTF.
$(BUILD)/bpf/oomward.o: $(BPF_SOURCES)
	@mkdir -p $(@D)
	$(CC) $(BPF_FLAGS) -Wall -Wextra -Werror -Wconversion -Wshadow -Wno-unused-parameter \
		-fdebug-prefix-map=$(CURDIR)=. -c bpf/oomward.bpf.c -o $(@D)/unlinked.o
	$(BPFTOOL) gen object $@ $(@D)/unlinked.o

$(SKELETON): $(BUILD)/bpf/oomward.o
	@mkdir -p $(@D)
	$(BPFTOOL) gen skeleton $< name oomward_bpf >$@

# The kernel fixes each callback's parameters, and libbpf's macros take the size of pointers.
$(BUILD)/tidy/bpf.ok: $(BPF_SOURCES) .clang-tidy
	@mkdir -p $(@D)
	@clang-tidy --quiet --checks=-misc-unused-parameters,-bugprone-sizeof-expression \
		bpf/oomward.bpf.c -- $(BPF_FLAGS) >$@ 2>&1 || { cat $@; false; }
