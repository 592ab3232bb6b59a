/* SPDX-License-Identifier: BSD-2-Clause */
/* Measures the processes whose growth no hook sees, for as long as any of them grows. */
#pragma once

#include "agent/agent.h"

void sweep_soon(void);
uint64_t sweep_next_ns(void);
void sweep_now(void);
