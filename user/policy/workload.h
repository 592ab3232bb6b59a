/* SPDX-License-Identifier: BSD-2-Clause */
/* What batch systems, container runtimes and systemd mean by their cgroups. Pure. */
#pragma once

#include "base/text.h"

enum workload_kind {
	WORKLOAD_NONE,
	WORKLOAD_SLURM_JOB,
	WORKLOAD_SLURM_STEP,  /* step_S, and its user/ */
	WORKLOAD_CONDOR_SLOT, /* from HTCondor 24.8 on, both the .slice and its .scope */
	WORKLOAD_POD,
	WORKLOAD_CONTAINER, /* also the container/ that crun makes inside its scope */
	WORKLOAD_SERVICE,
	WORKLOAD_SCOPE,
	WORKLOAD_COUNT
};

/* What this very cgroup is. One that merely lies inside a workload is WORKLOAD_NONE. */
enum workload_kind workload_kind(const char *cgroup);

struct supervisor_clues {
	const char *cgroup;
	const char *comm;
	uint32_t uid; /* real, in the initial user namespace */
	int32_t oom_score_adj;
	bool in_host_pid_namespace;
	bool is_namespace_init;
	/*
	 * Its memory and recent growth, or 0 if unknown. Only Podman's infra process needs it:
	 * nothing else tells that from a container that has taken its name.
	 */
	uint64_t footprint_bytes;
};

/* Whether the process runs or cleans up after other people's jobs. A job cannot pose as one. */
bool workload_is_supervisor(const struct supervisor_clues *clues);

/*
 * A JSON object for the workloads that `cgroup` is or lies in, or nothing if there are none:
 * `kind`, and those of `job`, `step`, `slot`, `pod`, `container`, `runtime` and `unit` that fit.
 */
void workload_describe(struct text *text, const char *key, const char *cgroup);

/* The same for a terminal, as "Slurm job 12 step 0" or "cron.service"; "" if there are none. */
void workload_add_label(struct text *text, const char *cgroup);
const char *workload_label(char *buffer, size_t capacity, const char *cgroup);
#define WORKLOAD_LABEL(cgroup) workload_label((char[256]){ 0 }, 256, cgroup)
