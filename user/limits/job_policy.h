/* SPDX-License-Identifier: BSD-2-Clause */
/* The memory limits that an HTCondor job's own policy amounts to. */
#pragma once

#include "base/text.h"

#define JOB_POLICY_COUNT 2

extern const char *const job_policy_names[JOB_POLICY_COUNT];

/* Plain bytes, so that it can cross a pipe. */
struct job_policies {
	struct job_policy {
		uint64_t limit_bytes; /* the most that does not make it fire; 0 for no limit */
		bool failed;          /* it could not be evaluated */
		char note[200];       /* why, or why it is no limit when one might think it is */
	} each[JOB_POLICY_COUNT];
	bool has_ad;
	char problem[200]; /* set if the ad itself could not be read */
};

void job_policies_find(const char *ad_bytes, size_t length, struct job_policies *policies);
