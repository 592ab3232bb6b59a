# SPDX-License-Identifier: BSD-2-Clause
# Scenarios on real kernels. Everything here runs inside throw-away QEMU guests.

.PHONY: guest-deps guest-payload

GUEST_PACKAGES := qemu-system-x86 mmdebstrap fakeroot fdisk e2fsprogs kmod xz-utils
TEST_PACKAGES += $(GUEST_PACKAGES)

WORKLOAD := $(BUILD)/tests/workload
WORKLOAD_OBJECTS := $(patsubst %.c,$(BUILD)/agent/%.o,$(wildcard tests/workload/*.c))

# Programs that every guest gets in /usr/local/bin. Make each a prerequisite of guest-payload.
GUEST_PROGRAMS += $(WORKLOAD)

# Built like the agent: a static program starts several times faster under emulation.
$(WORKLOAD): $(WORKLOAD_OBJECTS)
	@mkdir -p $(@D)
	$(AGENT_LINK) $^ -o $@

guest-deps:
	@tools/install-packages $(BUILD_PACKAGES) $(GUEST_PACKAGES)

guest-payload: install $(WORKLOAD)
	install -D -t $(DESTDIR)/usr/local/bin $(GUEST_PROGRAMS)
