# SPDX-License-Identifier: BSD-2-Clause
# Scenarios on real kernels. Everything here runs inside throw-away QEMU guests.

.PHONY: guest-deps guest-payload guest-test matrix demo

GUEST_PACKAGES := qemu-system-x86 mmdebstrap fakeroot fdisk e2fsprogs kmod xz-utils
TEST_PACKAGES += $(GUEST_PACKAGES)
TEST_STEPS += guest-test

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

KERNELS ?= 6.1,6.12,7
ROUNDS ?= 10
ROWS := $(basename $(notdir $(wildcard tests/guest/scenarios/[a-e][0-9]*.sh)))
FEATURES := agent-killed degraded dry-run held job-limits kill-path lesser-evil lifecycle limits \
	maps no-psi policies recorder reload report rules status top

# A short round of the races on each kernel, and a spread of the rest shared out among them.
guest-test: guest-deps
	tests/guest/run --kernel 6.1 a1 a2:fast,huge,populate,threads a3:slot-fast,machine-fast a5 a9 \
		a10 b2 d3 d5:writer,exited d6 d9 e1:memfd,own-log e2 e5:relief e8:lowered,raised \
		degraded:fentry-fast dry-run:slot-fast job-limits:ad maps kill-path \
		lifecycle:unprivileged,pid-namespace,no-btf,second,moved a8:fast,memsw-fast
	tests/guest/run --kernel 6.12 a1 a2:fast,huge,populate,threads a4 a6 a9 b1:reclaim b3:first-pass \
		c1:cgroup d1 d4:one-cgroup d10 d12 e9 held:memfd,two-culprits rules:omit,unit reload \
		lesser-evil:lesser-evil
	tests/guest/run --kernel 7 a1 a2:fast,huge,populate,threads a9 \
		a3:slot-fast,slot-threads,machine-threads a7:fast d8 e1:tables e7 limits:rule,process \
		recorder:incident,group status:order top:keys,leak agent-killed report

# Every row and feature on every kernel, and each one's control. It takes hours.
matrix: guest-deps
	tests/guest/run --kernel $(KERNELS) --rounds $(ROUNDS) $(ROWS) $(FEATURES)
	tests/guest/run --kernel $(KERNELS) --control $(ROWS) $(FEATURES)

DEMO_REPORT := $(BUILD)/demo.html

demo: guest-deps
	@tests/guest/run --out $(BUILD)/guest demo
	@$(CLI) report --html $(DEMO_REPORT) $(BUILD)/guest/6.1-demo/agent.jsonl >/dev/null
	@echo "The incident, as a page: $(abspath $(DEMO_REPORT))"
