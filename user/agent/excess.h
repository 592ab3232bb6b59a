/* SPDX-License-Identifier: BSD-2-Clause */
/* Enforces the limits that the kernel does not. */
#pragma once

#include "agent/assess.h"

/* The assessed domain is past its declared limit. */
void excess_in_domain(void);

/* The process may be past a limit of its own, from a rule or RLIMIT_RSS. */
void excess_in_process(uint32_t pid);

/* Learns a batch slot's limit from the job ad of its first job, in the background. */
bool excess_wants_job_ad(void);
void excess_ask_job_ad(void);

/* That limit; or, until it is known, one that keeps the hooks reporting the slot's growth. */
uint64_t excess_job_watch_bytes(void);
