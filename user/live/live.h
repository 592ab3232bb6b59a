/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The running agent's domains and ranked jobs, for `status`, `top` and `explain`. They come from
 * the agent's own BPF programs, settings and policy, but the agent itself does none of the work.
 */
#pragma once

#include "host/host.h"
#include "live/follower.h"
#include "policy/policy.h"
#include "snapshot/kernel.h"

#define LIVE_PROBLEM_BYTES (PATH_MAX + 1024)

enum bound {
	BOUND_MACHINE,
	BOUND_MAX,
	BOUND_HIGH,
	BOUND_DECLARED,
	BOUND_COUNT
};

extern const char *const bound_names[BOUND_COUNT];

struct live_domain {
	char path[CGROUP_PATH_BYTES];
	struct cgroup_handle handle;
	enum bound bound;             /* what sets its nearest limit */
	struct record_domain figures; /* less the path, since domains are moved about */
	struct host_pressure pressure;
	bool has_declared_limit;
};

/* What the agent would decide if the domain reached its limit now. */
struct live_ranking {
	struct snapshot snapshot;
	struct clues clues;
	struct decision decision;
};

/* Starts as zeros but for `pin_path`. */
struct live {
	const char *pin_path;
	struct kernel kernel;
	int turns_fd;
	struct controls controls; /* as they were on attaching */
	struct settings settings;
	struct follower follower;
	char recorder_path[PATH_MAX];

	size_t domain_count, domain_capacity;
	struct live_domain *domains; /* the machine, then the fullest first */
};

/* On failure `problem` says what is in the way, and what to do. Attach again to catch up. */
int live_attach(struct live *live, struct text *problem);

/* Lets go of the agent's maps. What has been read stays. */
void live_detach(struct live *live);
void live_free(struct live *live);

/* Fills `domains` with all that the agent guards. */
int live_list_domains(struct live *live);

/* The same with those around one cgroup, but the innermost first. */
int live_list_domains_of(struct live *live, const char *cgroup);

/* The listed domain that a person has named, or NULL and why not. */
const struct live_domain *live_find_domain(const struct live *live, const char *typed,
					   struct text *problem);

/* Small processes are ranked only if they could matter, or are `extra_pid`. */
int live_rank(struct live *live, const struct live_domain *domain, uint32_t extra_pid,
	      struct live_ranking *ranking);

/* -ESRCH unless the agent knows the process. */
int live_find_process(struct live *live, uint32_t pid, struct process_facts *process,
		      char cgroup[static CGROUP_PATH_BYTES]);

/* Brings every entry of the `tasks` map up to date, also those of idle and small processes. */
int live_measure_all(struct live *live);

/* What one of these calls' errors means. */
const char *live_strerror(int error);

/* Commands share one desk. Between these two it is the caller's, who must not block. */
int live_take_turn(struct live *live);
void live_end_turn(struct live *live);

static inline double live_fullness(const struct live_domain *domain)
{
	return (double)domain->figures.unreclaimable_bytes /
	       (double)max_u64(domain->figures.limit_bytes, 1);
}
