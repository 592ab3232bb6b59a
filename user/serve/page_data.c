// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/utsname.h>

#include "report/report.h"
#include "schema/names.h"
#include "serve/view.h"

struct page {
	struct report *report;
	const char *node;
	const char *boot_id;
};

static void add_sample(const struct page *page, const struct followed_sample *followed)
{
	const struct oomward_sample *sample = &followed->sample;
	struct job jobs[OOMWARD_SAMPLE_JOBS] = { 0 };
	const struct record_domain domain = {
		.path = sample->path,
		.id = sample->domain.id,
		.limit_bytes = sample->domain.limit_bytes,
		.usage_bytes = sample->domain.usage_bytes,
		.unreclaimable_bytes = sample->domain.unreclaimable_bytes,
		.time_left_ms = sample->domain.time_left_ms,
		.stall_ms = sample->domain.stall_ms,
	};

	for (size_t i = 0; i < sample->domain.job_count; i++) {
		jobs[i].pid = sample->jobs[i].pid;
		jobs[i].freed_bytes = sample->jobs[i].freed_bytes;
		memcpy(jobs[i].comm, sample->jobs[i].comm, COMM_BYTES);
	}
	report_add_sample(page->report, &(struct report_sample){
						.node = page->node,
						.boot_id = page->boot_id,
						.time_ns = followed->real_ns,
						.mono_ns = followed->mono_ns,
						.domain = &domain,
						.jobs = jobs,
						.job_count = sample->domain.job_count,
					});
}

/* The agent samples a domain only when it moves, so the jobs that still live are as last seen. */
static void inherit_jobs(struct oomward_sample *now, const struct oomward_sample *latest)
{
	for (size_t i = 0; i < latest->domain.job_count; i++)
		if (!kill((pid_t)latest->jobs[i].pid, 0) || errno != ESRCH)
			now->jobs[now->domain.job_count++] = latest->jobs[i];
}

static void add_present(const struct page *page, const struct view *view)
{
	uint64_t mono_ns = clock_mono_ns(), real_ns = real_ns_at(mono_ns);

	for (size_t i = 0; i < view->shown_count; i++) {
		const struct host_domain *domain = &view->domains[i];
		const struct followed_sample *latest = follower_latest(view->follower, domain->id);
		struct followed_sample now = { mono_ns, real_ns, { .path = domain->path } };
		struct record_domain forecast = { .id = domain->id };

		follower_forecast(view->follower, mono_ns, &forecast);
		now.sample.domain = (struct oomward_domain){
			.id = domain->id,
			.limit_bytes = domain->limit_bytes,
			.usage_bytes = domain->usage_bytes,
			.unreclaimable_bytes = domain->unreclaimable_bytes,
			.time_left_ms = forecast.time_left_ms,
			.stall_ms = forecast.stall_ms,
		};
		if (latest)
			inherit_jobs(&now.sample, &latest->sample);
		add_sample(page, &now);
	}
}

void view_write_page_data(const struct view *view, FILE *out)
{
	const struct follower *follower = view->follower;
	struct utsname system;
	struct page page = {
		.report = report_new(&(struct report_options){ .for_page = true }),
		.node = follower->error ? system.nodename : follower->status.agent.node,
		.boot_id = follower->status.agent.boot_id,
	};

	uname(&system);
	for (size_t age = FOLLOWER_EVENTS; age--;) {
		const struct followed_event *followed = follower_event(follower, age);

		if (followed)
			report_add_record(page.report, followed->event.json,
					  strlen(followed->event.json));
	}
	for (size_t age = FOLLOWER_SAMPLES; age--;)
		if (follower_sample(follower, age))
			add_sample(&page, follower_sample(follower, age));
	add_present(&page, view);
	report_finish(page.report);
	report_write_page_data(page.report, out);
	report_free(page.report);
}
