// SPDX-License-Identifier: BSD-2-Clause
/* The files tell which cgroups have a limit; the figures are the BPF programs', as in the log. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "config/matchers.h"
#include "config/problem.h"
#include "host/file.h"
#include "live/live.h"
#include "policy/declared.h"
#include "snapshot/survey.h"

const char *const bound_names[BOUND_COUNT] = {
	[BOUND_MACHINE] = "machine",
	[BOUND_MAX] = "max",
	[BOUND_HIGH] = "high",
	[BOUND_DECLARED] = "declared",
};

/* By the nearest cpuset at or above the cgroup. */
static uint32_t count_cpus(const char *cgroup)
{
	char path[CGROUP_PATH_BYTES], list[4 * KIB];

	snprintf(path, sizeof(path), "%s", cgroup);
	for (; strlen(path) > 1; *strrchr(path, '/') = '\0')
		if (file_read_at(AT_FDCWD, CGROUP_FILE(path, "cpuset.cpus.effective"), list,
				 sizeof(list)) > 0)
			return file_count_listed(list);
	return (uint32_t)sysconf(_SC_NPROCESSORS_ONLN);
}

/* Of the kernel's limit and a declared one, that with less room. */
static void choose_limit(const struct live *live, const struct gauge *gauge,
			 struct live_domain *domain)
{
	struct record_domain *figures = &domain->figures;
	struct declared_context context = declared_context_now();
	struct declared declared;

	if (live->settings.margin_per_core_bytes)
		context.cpu_count = count_cpus(domain->path);
	declared = declared_on_domain(&live->settings, domain->path, gauge, &context);
	figures->limit_bytes = gauge_ceiling_bytes(gauge);
	figures->unreclaimable_bytes = gauge_unreclaimable_bytes(gauge);
	domain->bound = gauge->is_machine                        ? BOUND_MACHINE
			: gauge->high_bytes < gauge->limit_bytes ? BOUND_HIGH
								 : BOUND_MAX;
	domain->has_declared_limit = declared.limit_bytes != UNLIMITED_BYTES;
	if (plus_u64(declared.limit_bytes, figures->unreclaimable_bytes) <
	    plus_u64(figures->limit_bytes, declared.used_bytes)) {
		figures->limit_bytes = declared.limit_bytes;
		figures->unreclaimable_bytes = declared.used_bytes;
		domain->bound = BOUND_DECLARED;
	}
}

static int take_gauge(struct live *live, struct cgroup_handle *handle, struct gauge *gauge)
{
	int error = live_take_turn(live);

	if (error)
		return error;
	error = survey_gauge(&live->kernel, *handle);
	if (!error) {
		*handle = snapshot_domain(&live->kernel.desk->snapshot)->handle;
		*gauge = live->kernel.desk->snapshot.gauge;
	}
	live_end_turn(live);
	return error;
}

/* -ENOENT if it is no domain of the agent's, or has gone. */
static int measure(struct live *live, const struct host_domain *cgroup, struct live_domain *domain)
{
	struct gauge gauge;
	int error;

	if (!declared_guards(&live->settings, cgroup->path))
		return -ENOENT;
	*domain = (struct live_domain){
		.handle.id = strcmp(cgroup->path, "/") ? cgroup->id : MACHINE_ID,
		.pressure = cgroup->pressure,
	};
	error = take_gauge(live, &domain->handle, &gauge);
	if (error)
		return error;
	memcpy(domain->path, cgroup->path, sizeof(domain->path));
	domain->figures.id = domain->handle.id;
	domain->figures.usage_bytes = gauge.usage_bytes;
	choose_limit(live, &gauge, domain);
	follower_forecast(&live->follower, clock_mono_ns(), &domain->figures);
	return domain->figures.limit_bytes == UNLIMITED_BYTES ? -ENOENT : 0;
}

static int add(struct live *live, const struct host_domain *cgroup)
{
	int error;

	if (live->domain_count == live->domain_capacity) {
		size_t capacity = live->domain_capacity * 2 + 16;
		struct live_domain *grown = reallocarray(live->domains, capacity, sizeof(*grown));

		if (!grown)
			return -ENOMEM;
		live->domains = grown;
		live->domain_capacity = capacity;
	}
	error = measure(live, cgroup, &live->domains[live->domain_count]);
	live->domain_count += !error;
	return error == -ENOENT ? 0 : error;
}

static struct live_domain *listed(const struct live *live, const char *path)
{
	for (size_t i = 0; i < live->domain_count; i++)
		if (!strcmp(live->domains[i].path, path))
			return &live->domains[i];
	return NULL;
}

static int add_path(struct live *live, const char *path)
{
	struct host_domain cgroup;

	if (listed(live, path) || host_read_domain(host_here(), path, &cgroup))
		return 0;
	return add(live, &cgroup);
}

static int add_matching(struct live *live, const char *pattern)
{
	glob_t found;
	int error = 0;

	if (glob(CGROUP_FILE(pattern, NULL), GLOB_ONLYDIR | GLOB_MARK | GLOB_NOESCAPE | GLOB_PERIOD,
		 NULL, &found))
		return 0;
	for (size_t i = 0; !error && i < found.gl_pathc; i++) {
		char *path = found.gl_pathv[i] + strlen(cgroup_mount());

		/* A wildcard must match the names that start with a dot, and so matches these too.
		 */
		if (strlen(path) < 2 || strstr(path, "/./") || strstr(path, "/../"))
			continue;
		path[strlen(path) - 1] = '\0';
		error = add_path(live, path);
	}
	globfree(&found);
	return error;
}

/* A cgroup with a declared limit need have none of the kernel's. */
static int add_declared(struct live *live)
{
	const struct settings *settings = &live->settings;
	int error = 0;

	for (size_t i = 0; !error && i < settings->cgroups.count; i++)
		error = add_path(live, settings_string(settings, settings->cgroups, i));
	for (const struct rule *rule = settings->rules;
	     rule < settings->rules + settings->rule_count; rule++)
		for (size_t i = 0;
		     !error && amount_is_set(rule->effects.limit) && i < rule->cgroups.count; i++)
			error = add_matching(live, settings_string(settings, rule->cgroups, i));
	return error;
}

static int compare_domains(const void *left, const void *right)
{
	const struct live_domain *a = left, *b = right;

	if (a->handle.id == MACHINE_ID || b->handle.id == MACHINE_ID)
		return (b->handle.id == MACHINE_ID) - (a->handle.id == MACHINE_ID);
	if (live_fullness(a) != live_fullness(b))
		return live_fullness(a) > live_fullness(b) ? -1 : 1;
	return strcmp(a->path, b->path);
}

int live_list_domains(struct live *live)
{
	struct host_domain *cgroups;
	int count = host_list_domains(host_here(), &cgroups), error = 0;

	live->domain_count = 0;
	if (count < 0)
		return count;
	for (int i = 0; !error && i < count; i++)
		error = add(live, &cgroups[i]);
	free(cgroups);
	error = error ?: add_declared(live);
	if (live->domain_count)
		qsort(live->domains, live->domain_count, sizeof(*live->domains), compare_domains);
	return error;
}

int live_list_domains_of(struct live *live, const char *cgroup)
{
	char path[CGROUP_PATH_BYTES];
	int error = 0;

	live->domain_count = 0;
	snprintf(path, sizeof(path), "%s", cgroup);
	for (; !error && strlen(path) > 1; *strrchr(path, '/') = '\0')
		error = add_path(live, path);
	return error ?: add_path(live, "/");
}

const struct live_domain *live_find_domain(const struct live *live, const char *typed,
					   struct text *problem)
{
	char path[CGROUP_PATH_BYTES];
	struct text parsed = text_in(path, sizeof(path));
	const struct live_domain *domain;

	if (matcher_parse_cgroup(typed, &parsed, problem))
		return NULL;
	domain = listed(live, path);
	if (!domain)
		text_addf(problem, "%s is no domain: it %s", QUOTED(path),
			  access(CGROUP_FILE(path, NULL), F_OK)    ? "does not exist"
			  : declared_guards(&live->settings, path) ? "has no limit"
								   : "is not guarded");
	return domain;
}
