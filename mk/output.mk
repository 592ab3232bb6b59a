# SPDX-License-Identifier: BSD-2-Clause
# The log, the flight recorder and `oomward top`.

AGENT_SOURCES += $(filter-out $(AGENT_SOURCES),$(call sources_in,schema))

BUILD_PACKAGES += libncurses-dev libyajl-dev
CLI_LIBS += -lncursesw -lyajl

READER_LIBRARY := $(BUILD)/lib/liboomward.a
READER_OBJECTS := $(patsubst %,$(BUILD)/library/%.o,cursor lane layout payload)
EXAMPLES := $(patsubst %.c,$(BUILD)/%,$(wildcard examples/*.c))
INSTALL_STEPS += install-reader

.PHONY: install-reader agent-killed-test top-cost-test
all: $(READER_LIBRARY) $(EXAMPLES)

$(BUILD)/library/%.o: user/recorder/%.c
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -fPIC -MD -MP -c $< -o $@

# One object that exports the public names alone, so that none can clash with a caller's.
$(READER_LIBRARY): $(READER_OBJECTS)
	@mkdir -p $(@D)
	$(LD) -r $^ -o $(BUILD)/library/oomward.o
	llvm-objcopy --wildcard --keep-global-symbol='oomward_*' $(BUILD)/library/oomward.o
	rm -f $@ && ar rcs $@ $(BUILD)/library/oomward.o

# An example sees only what is installed.
$(EXAMPLES): $(BUILD)/%: %.c $(READER_LIBRARY)
	@mkdir -p $(@D)
	$(CC) -Iinclude $(WARNINGS) $(CFLAGS) $(LDFLAGS) $< -L$(BUILD)/lib -loomward -o $@

install-reader: $(READER_LIBRARY)
	install -D -m 644 $< $(DESTDIR)$(PREFIX)/lib/liboomward.a
	install -D -m 644 include/oomward/recorder.h $(DESTDIR)$(PREFIX)/include/oomward/recorder.h

agent-killed-test: guest-deps
	tests/guest/run --rounds 200 agent-killed

top-cost-test: guest-deps
	tests/guest/run top-cost
