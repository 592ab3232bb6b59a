/* SPDX-License-Identifier: BSD-2-Clause */
/* Fills the desk's snapshot. Each survey adds to what survey_open() or survey_gauge() began. */
#pragma once

#include "snapshot/kernel.h"
#include "snapshot/snapshot.h"

#define MACHINE_HANDLE ((struct cgroup_handle){ .id = MACHINE_ID })

/* Both empty the snapshot and put the domain in it; -ENOENT if it is gone. */
int survey_open(struct kernel *kernel, struct cgroup_handle domain);
int survey_gauge(struct kernel *kernel, struct cgroup_handle domain);

/* Measures the domain again, and keeps the rest. */
int survey_regauge(struct kernel *kernel);

/* The processes large enough to matter under that limit, the largest first if not all fit. */
void survey_notable(struct kernel *kernel, uint64_t limit_bytes, uint32_t extra_pid);

/* As many of the rest as fit. It takes time in proportion to the machine's processes. */
void survey_rest(struct kernel *kernel);

/* One process, if it is in the domain, and its ancestors there. Returns it, or NULL. */
const struct process_facts *survey_process(struct kernel *kernel, uint32_t pid);

/* What makes a process part of a job. One of these is set. */
struct membership {
	uint64_t cgroup_address;
	uint32_t tree_root;
	uint32_t process_group;
};

/* The job's processes in the domain that are not dying, however small. */
void survey_members(struct kernel *kernel, const struct membership *membership);

/* Whether `pid` still is that process, and has memory to give back. */
bool survey_finds(struct kernel *kernel, uint32_t pid, uint64_t start_ns);
