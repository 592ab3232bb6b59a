/* SPDX-License-Identifier: BSD-2-Clause */
/* Work that can block, done by an ordinary thread. Whatever needs parsing is left to the command.
 */
#pragma once

#include "base/base.h"

enum errand_kind {
	ERRAND_RELOAD,
	ERRAND_JOB_AD,
	ERRAND_RECLAIM,
	ERRAND_KINDS
};

struct errand_result {
	enum errand_kind kind;
	uint64_t domain_id;
	bool has_failed;
	const char *output; /* lasts until the next errand of that kind */
};

/* Returns a descriptor that is readable when there is a result. `argv` must outlive the thread. */
int errand_start(char **argv);

/* None blocks. Each returns false if the last errand of its kind is not over. */
bool errand_reload(void);
bool errand_read_job_ad(uint32_t pid, uint64_t domain_id);
bool errand_reclaim(const char *cgroup, uint64_t bytes);

bool errand_take_result(struct errand_result *result);
