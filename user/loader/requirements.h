/* SPDX-License-Identifier: BSD-2-Clause */
/* What the machine must offer, asked before libbpf can fail with a less helpful message. */
#pragma once

#include "base/base.h"

#define KERNEL_BTF_PATH "/sys/kernel/btf/vmlinux"

struct requirement {
	const char *name;
	bool (*is_met)(void);
	const char *remedy; /* what is missing, and how to get it */
	bool only_to_kill;  /* a dry run can do without */
};

extern const struct requirement requirements[];
extern const size_t requirement_count;

/* What the agent can do without and this kernel lacks, as bits of `enum degradation`. */
uint32_t requirements_degraded(void);
