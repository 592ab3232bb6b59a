# SPDX-License-Identifier: BSD-2-Clause
# The two executables, laid out under $(BUILD) as they are installed.

CLI := $(BUILD)/bin/oomward
AGENT := $(BUILD)/libexec/oomward/oomward-agent

# To build for another MACHINE, SYSROOT names a folder with its headers and libraries.
TARGET_FLAGS := --target=$(MACHINE)-linux-gnu $(addprefix --sysroot=,$(SYSROOT))

.PHONY: programs
programs: $(CLI) $(AGENT)

$(BUILD)/cli/%.o: %.c | $(GENERATED)
	@mkdir -p $(@D)
	$(CC) $(TARGET_FLAGS) $(BASE_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MD -MP -c $< -o $@

$(CLI): $(CLI_SOURCES:%.c=$(BUILD)/cli/%.o)
	@mkdir -p $(@D)
	$(CC) $(TARGET_FLAGS) $(CFLAGS) $(LDFLAGS) $^ $(CLI_LIBS) -o $@

# Every byte of the agent is locked in memory, and static glibc alone is larger than all of it.
# The kernel's own headers come last, from the ordinary include path.
MUSL := $(MACHINE)-linux-musl
AGENT_FLAGS := --target=$(MUSL) -nostdlibinc -isystem $(SYSROOT)/usr/include/$(MUSL) \
	-idirafter $(SYSROOT)/usr/include/$(MACHINE)-linux-gnu -idirafter $(SYSROOT)/usr/include \
	-ffunction-sections -fdata-sections -fno-asynchronous-unwind-tables -fstack-protector-strong
# No wrapper exists, so the link fails if anything in the agent could allocate.
FORBID_ALLOCATION := -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc
AGENT_OBJECTS := $(AGENT_SOURCES:%.c=$(BUILD)/agent/%.o)
AGENT_LINK = $(CC) $(TARGET_FLAGS) -static -B$(SYSROOT)/usr/lib/$(MUSL) \
	-L$(SYSROOT)/usr/lib/$(MUSL) -Wl,--gc-sections -Wl,-z,relro,-z,now

$(BUILD)/agent/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(AGENT_FLAGS) $(BASE_FLAGS) $(WARNINGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(AGENT): $(AGENT_OBJECTS)
	@mkdir -p $(@D)
	$(AGENT_LINK) $(FORBID_ALLOCATION) $^ -o $@
