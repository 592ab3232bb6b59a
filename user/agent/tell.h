/* SPDX-License-Identifier: BSD-2-Clause */
/* Turns the assessment into records. */
#pragma once

#include "agent/assess.h"

/* A record that owns what it points to, so that it outlasts the snapshot. */
struct story {
	struct record record;
	struct job jobs[RECORD_MAX_JOBS];
	char cgroups[2 * CGROUP_PATH_BYTES]; /* runners-up that do not fit are left out */
};

/* `first` may be NULL; the other jobs follow it in kill order. */
void tell_compose(struct story *story, enum event event, const struct job *first);

/* Composes it and writes it. */
void tell(enum event event, const struct job *first, const char *reason);

/*
 * Records a decision that kills nobody: a dry run's, `defer` or `no_victim`. Returns false, and
 * records nothing, if one already stands for this incident.
 */
bool tell_once(struct story *story);

/* The domain and its first jobs, for the recorder. */
void tell_sample(void);

/* News of the agent itself. */
void tell_news(enum event event, const char *reason);
