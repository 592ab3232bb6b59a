// SPDX-License-Identifier: BSD-2-Clause
#include "limits/job_policy.h"

#include "classad/classad.h"

#define JOB_STATUS_RUNNING 2
#define LARGEST_TRIAL_KIB (1LL << 40)
#define TRIAL_GROWTH_DIVISOR 16

const char *const job_policy_names[JOB_POLICY_COUNT] = { "PeriodicRemove", "PeriodicHold" };

struct trial {
	struct classad *ad;
	const char *name;
	bool binds_memory_usage;
	struct text note;
	bool failed, gave_error;
};

/* The ad is a snapshot from the job's start, so its own figures for these are absent or stale. */
static bool fires_at(struct trial *trial, int64_t size_kib)
{
	static const char *const sizes[] = {
		"ResidentSetSize", "ResidentSetSize_RAW",   "ImageSize",
		"ImageSize_RAW",   "ProportionalSetSizeKb", "ProportionalSetSizeKb_RAW",
	};
	struct classad_value value;

	if (trial->failed)
		return true;
	for (size_t i = 0; i < COUNT_OF(sizes); i++)
		classad_bind(trial->ad, sizes[i], size_kib);
	if (trial->binds_memory_usage)
		classad_bind(trial->ad, "MemoryUsage", (size_kib + 1023) / 1024);
	trial->failed = classad_evaluate(trial->ad, trial->name, &value, &trial->note) != 0;
	trial->gave_error |= value.type == CLASSAD_ERROR;
	return trial->failed || classad_is_true(value);
}

/* Small steps before the bisection, since an expression may fire only within a range of sizes. */
static int64_t largest_quiet_kib(struct trial *trial)
{
	int64_t quiet = 0, firing = 1;

	if (fires_at(trial, 0)) {
		if (!trial->failed)
			text_add(&trial->note, "it fires at any size, so it is no memory limit");
		return 0;
	}
	for (; !fires_at(trial, firing); firing += 1 + firing / TRIAL_GROWTH_DIVISOR) {
		quiet = firing;
		if (quiet < LARGEST_TRIAL_KIB)
			continue;
		if (trial->gave_error)
			text_add(&trial->note, "its value is 'error', so it never fires");
		return 0;
	}
	while (firing - quiet > 1) {
		int64_t middle = quiet + (firing - quiet) / 2;

		*(fires_at(trial, middle) ? &firing : &quiet) = middle;
	}
	if (!quiet && !trial->failed)
		text_add(&trial->note, "it fires as soon as the job has any memory");
	return trial->failed ? 0 : quiet;
}

void job_policies_find(const char *ad_bytes, size_t length, struct job_policies *policies)
{
	struct text problem = text_in(policies->problem, sizeof(policies->problem));
	struct classad *ad = classad_read(ad_bytes, length, &problem);
	bool binds_memory_usage;

	if (!ad)
		return;
	policies->has_ad = true;
	binds_memory_usage = !classad_has_formula(ad, "MemoryUsage");
	classad_bind(ad, "JobStatus", JOB_STATUS_RUNNING);
	for (size_t i = 0; i < JOB_POLICY_COUNT; i++) {
		struct job_policy *policy = &policies->each[i];
		struct trial trial = { ad, job_policy_names[i], binds_memory_usage,
				       .note = text_in(policy->note, sizeof(policy->note)) };

		policy->limit_bytes = (uint64_t)largest_quiet_kib(&trial) * KIB;
		policy->failed = trial.failed;
	}
	classad_free(ad);
}
