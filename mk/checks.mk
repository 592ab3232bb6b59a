# SPDX-License-Identifier: BSD-2-Clause
# Unit tests and linters. None of it loads BPF or touches a cgroup.

.PHONY: unit-test lint lint-format lint-shell

SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(wildcard tests/unit/test_*.c))
UNIT_SUPPORT := $(filter-out tests/unit/test_%,$(wildcard tests/unit/*.c))
UNIT_SOURCES := $(filter-out user/cli/% user/agent/main.c,$(wildcard user/*/*.c)) $(UNIT_SUPPORT)

$(BUILD)/sanitized/%.o: %.c | $(GENERATED)
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) $(SANITIZE) -MD -MP -c $< -o $@

$(BUILD)/sanitized/all.a: $(UNIT_SOURCES:%.c=$(BUILD)/sanitized/%.o)
	rm -f $@ && ar rcsP --thin $@ $^

$(UNIT_TESTS): $(BUILD)/unit/%: $(BUILD)/sanitized/tests/unit/%.o $(BUILD)/sanitized/all.a
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) $^ $(CLI_LIBS) -lcmocka -o $@

# Tests run from the top of the tree; OOMWARD names the command for those that call it.
unit-test: $(UNIT_TESTS) $(CLI)
	@set -e; for test in $(UNIT_TESTS); do OOMWARD=$(CLI) $$test; done

tree_files = $(shell find $(wildcard bpf include vmlinux user tests tools examples packaging .ci) \
	-name node_modules -prune -o -type f $(1) -print)
C_FILES = $(call tree_files,-name '*.[ch]')
SHELL_FILES = $(sort $(call tree_files,-name '*.sh') \
	$(shell grep -lE '^\#!.*[/ ](ba)?sh$$' $(call tree_files,! -name '*.*') /dev/null))

# `make lint-tidy TIDY_FILES=...` checks just those.
TIDY_FILES ?= $(filter-out bpf/% %.h,$(C_FILES))

$(BUILD)/tidy/%.ok: % .clang-tidy | $(GENERATED)
	@mkdir -p $(@D)
	@$(CC) $(BASE_FLAGS) -MM -MP -MT $@ -MF $(@:.ok=.d) $<
	@clang-tidy --quiet $< -- $(BASE_FLAGS) >$@ 2>&1 || { cat $@; false; }

lint-tidy: $(TIDY_FILES:%=$(BUILD)/tidy/%.ok)

lint-format:
	@clang-format --dry-run -Werror $(C_FILES)

lint-shell:
	@shellcheck -x $(SHELL_FILES)

lint: lint-format lint-shell lint-tidy $(LINT_STEPS)
