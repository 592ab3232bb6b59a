/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The jobs that have had SIGTERM. Nothing here kills: at a deadline the domain is looked at again,
 * so a job that has left, or a limit that has been raised, needs no cancelling.
 */
#pragma once

#include "agent/tell.h"

struct grace {
	uint64_t deadline_ns; /* NEVER_NS if only the wall ends it */
	uint64_t start_ns;
	uint64_t forget_ns;
	bool is_own_limit; /* the limit is the process's, not a domain's */
	struct record record;
	struct job job;
	char cgroup[CGROUP_PATH_BYTES];
	size_t domain_length; /* the domain's path is the start of the cgroup's */
};

bool grace_has_room(void);
void grace_begin(const struct story *story, uint64_t start_ns, uint64_t deadline_ns,
		 bool is_own_limit);

/* That of any process of the assessed job, or NULL. */
struct grace *grace_of(const struct job *job);
void grace_end(struct grace *grace);

uint64_t grace_next_ns(void);

/* Runs the after-kill hook for those that have gone. Returns one whose deadline has come, once. */
const struct grace *grace_check(void);
