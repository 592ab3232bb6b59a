/* SPDX-License-Identifier: BSD-2-Clause */
/* What the agent remembers of each domain that has lately moved, and its incident. */
#pragma once

#include "agent/agent.h"
#include "agent/forecast.h"
#include "agent/ration.h"
#include "log/record.h"

struct incident {
	uint64_t id; /* 0 between incidents */
	/* A decision that killed nobody stands, so that it is not recorded again and again. */
	uint64_t decided_ns;
	enum event decision;
	uint32_t victim_pid;
	uint64_t victim_start_ns;
};

struct respawn_loop {
	uint64_t first_incident;
	uint64_t killed_ns;
	uint32_t count;
	uint32_t uid;
	char comm[COMM_BYTES];
};

struct stall {
	uint64_t began_ns;
	uint64_t looked_ns;
	uint64_t stalled_ns;
	/* The first to suffer, and the counts at that time. */
	uint32_t reader_pid;
	uint64_t read_bytes;
	uint64_t refault_bytes;
};

/* The last victim's memory is back once the other jobs and the cache hold `repaid_bytes`. */
struct debt {
	uint64_t repaid_bytes;
	uint64_t written_off_ns;
};

struct domain {
	struct cgroup_handle handle; /* its id is 0 in a free slot */
	uint64_t used_ns;
	struct incident incident;
	struct respawn_loop loop;
	struct ration walls;
	struct debt debt;
	uint64_t swarm_thinned_ns;
	uint32_t swarm_group;

	/* The latest alarm, while it waits to be served. */
	uint64_t alarm_ns;
	uint64_t wall_ns;
	uint32_t held_pid;
	bool is_last_rounds;

	bool has_warned;
	bool warned_while_high; /* and not on a forecast alone */
	bool enforces_job_limit;
	uint32_t cpu_count;
	uint64_t noticed_ns;
	uint64_t next_look_ns;
	uint64_t looked_bytes;
	uint64_t sampled_bytes;
	uint64_t relieved_bytes;
	uint64_t warned_ns;
	uint64_t relieved_ns;
	uint64_t job_limit_bytes; /* from a job ad; 0 if there is none */
	uint64_t job_limit_asked_ns;
	uint64_t job_limit_asked_bytes;
	struct forecast forecast;
	struct stall stall;

	/* What the hooks were last told. */
	uint64_t stand_aside_until_ns;
	uint64_t next_alarm_ns;
	uint32_t hurried_pid;
	bool awaits_grace_period;
	uint64_t quiet_until_ns;
	uint64_t declared_bytes;
};

/* The slots in use so far, some of them free again. */
extern struct domain domains[];
extern size_t domain_slots_used;

#define FOR_EACH_DOMAIN(each)                                                                      \
	for (struct domain * (each) = domains; (each) < domains + domain_slots_used; (each)++)

struct domain *domain_find(uint64_t id);

/* A full table gives up the domain that has least to lose, so a pointer lasts until the next call.
 */
struct domain *domain_get(struct cgroup_handle handle);
void domain_forget(struct domain *domain);
void domain_tell_hooks(const struct domain *domain);

/* Opens an incident if there is none. */
uint64_t domain_incident(struct domain *domain);
void domain_end_incident(struct domain *domain);
