/* SPDX-License-Identifier: BSD-2-Clause */
/* What every part of the resident agent works with. Only the guard thread changes it. */
#pragma once

#include "snapshot/kernel.h"

#define NEVER_NS UINT64_MAX

struct agent {
	struct kernel kernel;
	const struct settings *settings;
	uint32_t pid;
	uint32_t degraded;
};

extern struct agent agent;
