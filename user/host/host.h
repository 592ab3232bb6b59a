/* SPDX-License-Identifier: BSD-2-Clause */
/* Memory as /proc and the cgroup files show it to any user, on cgroup v1, v2 and hybrid. */
#pragma once

#include "settings/cgroup_path.h"

#define HOST_UNLIMITED UINT64_MAX

/* Where to look. */
struct host {
	const char *proc;
	const char *cgroups;
	const char *unified; /* on v1: the v2 hierarchy beside it, which has the PSI files */
	bool is_v1;
};

const struct host *host_here(void);

/* One cgroup's own settings, each HOST_UNLIMITED if unset. */
struct host_limits {
	uint64_t max_bytes;
	uint64_t high_bytes;      /* v2 */
	uint64_t swap_bytes;      /* v2 */
	uint64_t with_swap_bytes; /* v1: memory and swap together */
};

/* Shares of the last ten seconds, and totals, in which some or all tasks waited for memory. */
struct host_pressure {
	bool known;
	double some_percent, full_percent;
	uint64_t some_us, full_us;
};

struct host_domain {
	char path[CGROUP_PATH_BYTES]; /* "/" is the machine */
	uint64_t id;                  /* the cgroup's inode number */
	uint64_t limit_bytes;         /* the lower of max and high; for the machine, its memory */
	struct host_limits limits;
	uint64_t usage_bytes;         /* with page cache */
	uint64_t unreclaimable_bytes; /* less page cache and reclaimable kernel caches */
	uint64_t swap_used_bytes;
	struct host_pressure pressure;
};

/*
 * The machine, then every cgroup with a limit in order of path. Returns their number or -errno;
 * the caller frees `*domains`.
 */
int host_list_domains(const struct host *host, struct host_domain **domains);

/* One of them, or any other cgroup: `limit_bytes` is then HOST_UNLIMITED. */
int host_read_domain(const struct host *host, const char *cgroup, struct host_domain *domain);

/* The same, but "/" is the top cgroup. Inside a container that one can have a limit. */
int host_read_cgroup(const struct host *host, const char *cgroup, struct host_domain *domain);

/* By the nearest cpuset at or above the cgroup; without one, all that are online. */
uint32_t host_count_cpus(const struct host *host, const char *cgroup);

/* A process's cgroup in the hierarchy of the memory controller. -ESRCH if it is gone. */
int host_process_cgroup(const struct host *host, pid_t pid, char cgroup[static CGROUP_PATH_BYTES]);

/* As file_read_at(), for /proc/PID/NAME. -ESRCH if the process is gone. */
ssize_t host_read_process(const struct host *host, pid_t pid, const char *name, char *buffer,
			  size_t capacity);
