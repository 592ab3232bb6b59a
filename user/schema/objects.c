// SPDX-License-Identifier: BSD-2-Clause
#include "schema/objects.h"

#include <string.h>

#include "policy/workload.h"
#include "schema/names.h"

void json_begin_record(struct text *text, const char *event, uint64_t mono_ns, uint64_t real_ns,
		       const char *origin)
{
	json_begin_object(text, NULL);
	json_add_unsigned(text, "v", LOG_VERSION);
	json_add_string(text, "time", TIME_TEXT(real_ns));
	json_add_unsigned(text, "mono_ns", mono_ns);
	json_add_string(text, "event", event);
	if (origin)
		text_addf(text, ",%s", origin);
}

void json_end_record(struct text *text)
{
	json_end_object(text);
	text_add(text, "\n");
}

static void add_name_if_set(struct text *text, const char *key, const char *name)
{
	if (name)
		json_add_string(text, key, name);
}

void json_add_job_members(struct text *text, const struct job *job, const char *cgroup)
{
	char comm[COMM_BYTES + 1] = "";

	memcpy(comm, job->comm, COMM_BYTES);
	json_add_unsigned(text, "pid", job->pid);
	json_add_string(text, "comm", comm);
	json_add_string(text, "cgroup", cgroup ? cgroup : "");
	json_add_unsigned(text, "uid", job->uid);
	json_add_signed(text, "oom_score_adj", job->oom_score_adj);
	add_name_if_set(text, "unit", unit_names[job->unit]);
	json_add_string(text, "tier", tier_names[shield_tier(job->shield)]);
	json_add_string(text, "shield", shield_names[job->shield]);
	add_name_if_set(text, "priority", priority_names[job->priority]);
	json_add_unsigned(text, "processes", job->processes);
	json_add_unsigned(text, "dependants", job->dependants);
	json_add_unsigned(text, "faults_per_s", job->faults_per_s);
	json_add_unsigned(text, "freed_bytes", job->freed_bytes);
	json_add_unsigned(text, "growth_bytes", job->growth_bytes);
	json_add_unsigned(text, "kernel_size_bytes", job->kernel_size_bytes);
	json_add_unsigned(text, "share_bytes", job->share_bytes);
	json_add_unsigned(text, "age_ms", job->age_ms);
	json_add_unsigned(text, "cpu_ms", job->cpu_ms);
	json_add_real(text, "badness", job->badness);
	workload_describe(text, "workload", cgroup ? cgroup : "");
}

void json_add_job(struct text *text, const char *key, const struct job *job, const char *cgroup)
{
	json_begin_object(text, key);
	json_add_job_members(text, job, cgroup);
	json_end_object(text);
}

void json_add_domain(struct text *text, const struct record_domain *domain)
{
	json_add_string(text, "domain", domain->path);
	json_add_unsigned(text, "limit_bytes", domain->limit_bytes);
	json_add_unsigned(text, "usage_bytes", domain->usage_bytes);
	json_add_unsigned(text, "unreclaimable_bytes", domain->unreclaimable_bytes);
	json_add_unsigned(text, "time_left_ms", domain->time_left_ms);
	json_add_unsigned(text, "stall_ms", domain->stall_ms);
}

void json_add_degraded(struct text *text, uint32_t degraded)
{
	json_begin_array(text, "degraded");
	for (size_t bit = 0; bit < DEGRADED_COUNT; bit++)
		if (degraded & 1U << bit)
			json_add_string(text, NULL, degradation_names[bit]);
	json_end_array(text);
}
