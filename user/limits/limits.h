/* SPDX-License-Identifier: BSD-2-Clause */
/* Every memory limit that binds a process. */
#pragma once

#include "limits/job_ad.h"
#include "settings/settings.h"

enum limit_source {
	LIMIT_CGROUP,
	LIMIT_CLASSAD,
	LIMIT_RLIMIT,
	LIMIT_CONFIG,
	LIMIT_MACHINE,
	LIMIT_SOURCE_COUNT
};

/* What happens on reaching it. */
enum limit_effect {
	EFFECT_KILL,
	EFFECT_THROTTLE,
	EFFECT_REFUSE,
	EFFECT_REMOVE,
	EFFECT_HOLD,
	EFFECT_TERMINATE,
	EFFECT_WARN,
	EFFECT_STOP_SWAPPING,
	EFFECT_COUNT
};

extern const char *const limit_source_names[LIMIT_SOURCE_COUNT];
extern const char *const limit_effect_names[EFFECT_COUNT];

struct limit {
	enum limit_source source;
	const char *name; /* the file, attribute, resource, key or rule that sets it */
	enum limit_effect effect;
	uint64_t limit_bytes;
	uint64_t used_bytes;  /* of what it counts, less what reclaim could drop */
	size_t cgroup_length; /* it is set on that much of the process's cgroup; 0 if on none */
};

struct limits {
	pid_t pid;
	char comm[64];
	char cgroup[CGROUP_PATH_BYTES];
	struct job_policies policies;
	/* The one with least room first; swap limits, which end nothing, last. */
	struct limit *each;
	size_t count;
};

/* `ad_path` replaces the process's own job ad unless it is NULL. -ESRCH if there is no process. */
int limits_find(const struct host *host, const struct settings *settings, pid_t pid,
		const char *ad_path, struct limits *limits);
void limits_free(struct limits *limits);

/* The least of the limits in the ad of the process's job, or 0. */
uint64_t limits_job_bytes(const struct host *host, pid_t pid);

static inline uint64_t limit_room_bytes(const struct limit *limit)
{
	return minus_u64(limit->limit_bytes, limit->used_bytes);
}
