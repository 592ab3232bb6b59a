/* SPDX-License-Identifier: BSD-2-Clause */
/* Ends an assessed job and says so. A dry run takes the same path, less the signal. */
#pragma once

#include "agent/assess.h"

/* SIGKILL. `trigger_ns` is when the need for it arose. */
void strike_kill(const struct job *job, uint64_t trigger_ns);

enum deadline {
	DEADLINE_GRACE,
	DEADLINE_OWN_LIMIT,
	DEADLINE_WALL
};

/* SIGTERM; or, for a job that has had it and whose time is up, SIGKILL. */
void strike_terminate(const struct job *job, enum deadline deadline);

/* Records `defer` or `no_victim`, once an incident. */
void strike_nobody(const char *reason);
