/* SPDX-License-Identifier: BSD-2-Clause */
/* Keeps some work to a share of the agent's time, with credit for a burst. */
#pragma once

#include "base/base.h"

struct ration {
	uint64_t repaid_ns; /* when the work so far will have been rested for */
};

/* Each unit of work since `began_ns` is paid for with `rest_factor` units of time. */
static inline void ration_charge(struct ration *ration, uint64_t began_ns, uint64_t rest_factor)
{
	ration->repaid_ns = max_u64(ration->repaid_ns, began_ns) +
			    minus_u64(clock_mono_ns(), began_ns) * rest_factor;
}

/* The earliest time for more, when it may run `credit_ns` into debt. */
static inline uint64_t ration_next_ns(const struct ration *ration, uint64_t credit_ns)
{
	return minus_u64(ration->repaid_ns, credit_ns);
}
