# SPDX-License-Identifier: BSD-2-Clause
# Each tests/fuzz/NAME.c is a libFuzzer target under ASan and UBSan, with its seeds in
# tests/fuzz/seeds/NAME/ and, if it has one, its dictionary in tests/fuzz/NAME.dict.
#   make fuzz-NAME   searches for FUZZ_SECONDS; what it finds is kept in $(BUILD)/fuzz/
#   make fuzz        does that for every target
#   make fuzz-seeds  runs the seeds alone, as part of `make test`: add each finding to them

FUZZ_SECONDS ?= 60
FUZZ := $(BUILD)/fuzz
FUZZ_NAMES := $(patsubst tests/fuzz/%.c,%,$(wildcard tests/fuzz/*.c))
FUZZ_SOURCES := $(filter-out user/cli/% user/agent/main.c,$(wildcard user/*/*.c))
TEST_STEPS += fuzz-seeds

.PHONY: fuzz fuzz-seeds $(FUZZ_NAMES:%=fuzz-%)

# The sanitized library comes first because its rule knows the generated headers.
$(FUZZ)/objects/%.o: %.c | $(BUILD)/sanitized/all.a
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) $(SANITIZE) -fsanitize=fuzzer-no-link -MD -MP -c $< -o $@

$(FUZZ)/all.a: $(FUZZ_SOURCES:%.c=$(FUZZ)/objects/%.o)
	rm -f $@ && ar rcsP --thin $@ $^

$(FUZZ_NAMES:%=$(FUZZ)/search-%): $(FUZZ)/search-%: $(FUZZ)/objects/tests/fuzz/%.o $(FUZZ)/all.a
	$(CC) $(SANITIZE) -fsanitize=fuzzer $^ $(CLI_LIBS) -o $@

# Replaying needs no coverage, so it shares the unit tests' objects.
$(FUZZ_NAMES:%=$(FUZZ)/replay-%): $(FUZZ)/replay-%: $(BUILD)/sanitized/tests/fuzz/%.o $(BUILD)/sanitized/all.a
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) -fsanitize=fuzzer $^ $(CLI_LIBS) -o $@

$(FUZZ_NAMES:%=fuzz-%): fuzz-%: $(FUZZ)/search-%
	@mkdir -p $(FUZZ)/corpus/$*
	$< -max_total_time=$(FUZZ_SECONDS) -timeout=10 -close_fd_mask=3 -artifact_prefix=$(FUZZ)/$*- \
		$(addprefix -dict=,$(wildcard tests/fuzz/$*.dict)) $(FUZZ)/corpus/$* tests/fuzz/seeds/$*

fuzz: $(FUZZ_NAMES:%=fuzz-%)

fuzz-seeds: $(FUZZ_NAMES:%=$(FUZZ)/replay-%)
	@set -e; for name in $(FUZZ_NAMES); do \
		$(FUZZ)/replay-$$name tests/fuzz/seeds/$$name/* >$(FUZZ)/$$name.log 2>&1 || \
			{ cat $(FUZZ)/$$name.log; false; }; \
		echo "fuzz $$name: $$(grep -c ^Executed $(FUZZ)/$$name.log) seeds pass"; \
	done
