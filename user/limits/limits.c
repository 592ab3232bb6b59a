// SPDX-License-Identifier: BSD-2-Clause
#include "limits/limits.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host/file.h"
#include "policy/declared.h"
#include "policy/rules.h"
#include "policy/workload.h"

/* Four of the kernel's and one of the configuration's. */
#define MOST_PER_CGROUP 5
#define MOST_OTHERS 8

_Static_assert(HOST_UNLIMITED == UNLIMITED_BYTES, "they are used as one");

const char *const limit_source_names[LIMIT_SOURCE_COUNT] = {
	[LIMIT_CGROUP] = "cgroup", [LIMIT_CLASSAD] = "classad", [LIMIT_RLIMIT] = "rlimit",
	[LIMIT_CONFIG] = "config", [LIMIT_MACHINE] = "machine",
};

const char *const limit_effect_names[EFFECT_COUNT] = {
	[EFFECT_KILL] = "kill",     [EFFECT_THROTTLE] = "throttle",
	[EFFECT_REFUSE] = "refuse", [EFFECT_REMOVE] = "remove",
	[EFFECT_HOLD] = "hold",     [EFFECT_TERMINATE] = "terminate",
	[EFFECT_WARN] = "warn",     [EFFECT_STOP_SWAPPING] = "stop-swapping",
};

struct search {
	const struct host *host;
	const struct settings *settings;
	struct limits *limits;
	struct host_domain machine;
	char status[16384];
	uint64_t resident_bytes;
	uint64_t job_bytes; /* the batch slot's, or else the process's */
};

static void add(struct search *search, struct limit limit)
{
	if (limit.limit_bytes != HOST_UNLIMITED)
		search->limits->each[search->limits->count++] = limit;
}

static void add_kernel_limits(struct search *search, const struct host_domain *cgroup)
{
	const char *max_name = search->host->is_v1 ? "memory.limit_in_bytes" : "memory.max";
	uint64_t used = cgroup->unreclaimable_bytes, swapped = cgroup->swap_used_bytes;
	const struct host_limits *set = &cgroup->limits;
	size_t length = strlen(cgroup->path);

	add(search,
	    (struct limit){ LIMIT_CGROUP, max_name, EFFECT_KILL, set->max_bytes, used, length });
	add(search, (struct limit){ LIMIT_CGROUP, "memory.high", EFFECT_THROTTLE, set->high_bytes,
				    used, length });
	add(search, (struct limit){ LIMIT_CGROUP, "memory.memsw.limit_in_bytes", EFFECT_KILL,
				    set->with_swap_bytes, used + swapped, length });
	add(search, (struct limit){ LIMIT_CGROUP, "memory.swap.max", EFFECT_STOP_SWAPPING,
				    set->swap_bytes, swapped, length });
}

static void add_declared(struct search *search, const char *name, struct declared declared,
			 size_t cgroup_length)
{
	add(search, (struct limit){ LIMIT_CONFIG, name,
				    search->settings->dry_run ? EFFECT_WARN : EFFECT_TERMINATE,
				    declared.limit_bytes, declared.used_bytes, cgroup_length });
}

/* The one of `rules` that sets a limit of this size, or else the key of [agent]. */
static const char *name_of_limit(const struct search *search, uint64_t rules, uint64_t bytes)
{
	for (; rules; rules &= rules - 1) {
		const struct rule *rule = &search->settings->rules[__builtin_ctzll(rules)];

		if (amount_bytes(rule->effects.limit, search->machine.limit_bytes) == bytes)
			return settings_string(search->settings, rule->name, 0);
	}
	return "limit";
}

/* Of the limits that the configuration puts on this domain, the one that the agent goes by. */
static void add_configured(struct search *search, const struct host_domain *domain)
{
	const struct host_domain *machine = &search->machine;
	const struct settings *settings = search->settings;
	struct declared_context context = {
		.machine_bytes = machine->limit_bytes,
		.swap_bytes = machine->limits.swap_bytes,
		.swap_free_bytes = minus_u64(machine->limits.swap_bytes, machine->swap_used_bytes),
		.cpu_count = host_count_cpus(search->host, domain->path),
	};
	struct gauge gauge = { .limit_bytes = domain->limits.max_bytes,
			       .usage_bytes = domain->unreclaimable_bytes,
			       .anon_bytes = domain->unreclaimable_bytes,
			       .swap_bytes = domain->swap_used_bytes,
			       .is_machine = domain == machine };
	struct declared declared = declared_on_domain(settings, domain->path, &gauge, &context);
	uint64_t reserve_bytes = amount_bytes(settings->min_available, context.machine_bytes);
	const char *name = "margin-per-core";

	if (!declared_guards(settings, domain->path))
		return;
	if (declared.limit_bytes ==
	    declared_cgroup_bytes(settings, domain->path, context.machine_bytes))
		name = name_of_limit(search, rules_match_domain(settings, domain->path),
				     declared.limit_bytes);
	else if (gauge.is_machine && (!settings->margin_per_core_bytes ||
				      declared.limit_bytes + reserve_bytes == gauge.limit_bytes))
		name = "min-available";
	add_declared(search, name, declared, gauge.is_machine ? 0 : strlen(domain->path));
}

static void add_cgroup(struct search *search, const char *path)
{
	struct host_domain cgroup;

	if (host_read_cgroup(search->host, path, &cgroup))
		return;
	add_kernel_limits(search, &cgroup);
	if (workload_kind(path) == WORKLOAD_CONDOR_SLOT)
		search->job_bytes = cgroup.unreclaimable_bytes + cgroup.swap_used_bytes;
	if (path[1])
		add_configured(search, &cgroup);
}

static void add_cgroups(struct search *search)
{
	const char *whole = search->limits->cgroup;
	char path[CGROUP_PATH_BYTES];

	/* One outside this cgroup namespace starts with "/..", and has no ancestor in sight. */
	if (!strncmp(whole, "/..", 3) && (!whole[3] || whole[3] == '/'))
		return;
	for (size_t length = 1; length <= strlen(whole); length++) {
		if (length > 1 && whole[length] && whole[length] != '/')
			continue;
		snprintf(path, sizeof(path), "%.*s", (int)length, whole);
		add_cgroup(search, path);
	}
}

/* The soft limit, which is the one in force. */
static uint64_t read_rlimit(const struct host *host, pid_t pid, const char *row)
{
	const char *soft;
	char table[2048];

	host_read_process(host, pid, "limits", table, sizeof(table));
	soft = file_field(table, row);
	return soft && *soft != 'u' ? strtoull(soft, NULL, 10) : HOST_UNLIMITED;
}

static void add_rlimits(struct search *search, enum limit_effect unenforced)
{
	static const struct {
		const char *name, *row, *usage;
		bool is_enforced;
	} resources[] = {
		{ "RLIMIT_RSS", "Max resident set", "VmRSS:", false },
		{ "RLIMIT_AS", "Max address space", "VmSize:", true },
		{ "RLIMIT_DATA", "Max data size", "VmData:", true },
	};

	for (size_t i = 0; i < COUNT_OF(resources); i++)
		add(search,
		    (struct limit){
			    LIMIT_RLIMIT, resources[i].name,
			    resources[i].is_enforced ? EFFECT_REFUSE : unenforced,
			    read_rlimit(search->host, search->limits->pid, resources[i].row),
			    file_number(search->status, resources[i].usage) * KIB, 0 });
}

static void add_policies(struct search *search)
{
	static const enum limit_effect effects[JOB_POLICY_COUNT] = { EFFECT_REMOVE, EFFECT_HOLD };

	for (size_t i = 0; i < JOB_POLICY_COUNT; i++)
		add(search,
		    (struct limit){ LIMIT_CLASSAD, job_policy_names[i], effects[i],
				    search->limits->policies.each[i].limit_bytes ?: HOST_UNLIMITED,
				    search->job_bytes, 0 });
}

static void add_machine(struct search *search)
{
	const struct host_domain *machine = &search->machine;

	add(search, (struct limit){ LIMIT_MACHINE, "MemTotal", EFFECT_KILL, machine->limit_bytes,
				    machine->unreclaimable_bytes, 0 });
	add_configured(search, machine);
}

static uint64_t match_program(const struct search *search)
{
	char link[PATH_MAX], executable[PATH_MAX] = "", arguments[4096];
	ssize_t length;

	if (!rules_needing_program(search->settings))
		return 0;
	snprintf(link, sizeof(link), "%s/%d/exe", search->host->proc, search->limits->pid);
	if (readlink(link, executable, sizeof(executable) - 1) < 0)
		*executable = '\0';
	length = host_read_process(search->host, search->limits->pid, "cmdline", arguments,
				   sizeof(arguments));
	return rules_match_program(search->settings, executable, arguments,
				   length < 0 ? 0 : (size_t)length);
}

static void add_process_limits(struct search *search)
{
	const struct settings *settings = search->settings;
	struct subject subject = { search->limits->cgroup, search->limits->comm,
				   (uint32_t)file_number(search->status, "Uid:"),
				   match_program(search) };
	uint64_t rules = rules_match(settings, &subject);
	uint64_t limiting = rules & rules_limiting_processes(settings);
	uint64_t bytes =
		amount_bytes(rules_effects(settings, limiting).limit, search->machine.limit_bytes);
	bool is_guarded = declared_guards(settings, subject.cgroup);
	bool is_enforced = rules_effects(settings, rules).enforce_job_limit == TOGGLE_YES &&
			   is_guarded && !settings->dry_run;

	if (limiting && is_guarded)
		add_declared(search, name_of_limit(search, limiting, bytes),
			     (struct declared){ bytes, search->resident_bytes }, 0);
	add_rlimits(search, is_enforced ? EFFECT_TERMINATE : EFFECT_WARN);
}

static int compare_limits(const void *first, const void *second)
{
	const struct limit *a = first, *b = second;
	uint64_t room_a = limit_room_bytes(a), room_b = limit_room_bytes(b);

	return (a->effect == EFFECT_STOP_SWAPPING) - (b->effect == EFFECT_STOP_SWAPPING)
		       ?: (room_a > room_b) - (room_a < room_b)
		       ?: (a->limit_bytes > b->limit_bytes) - (a->limit_bytes < b->limit_bytes)
		       ?: (int)a->effect - (int)b->effect
		       ?: (int)b->cgroup_length - (int)a->cgroup_length;
}

int limits_find(const struct host *host, const struct settings *settings, pid_t pid,
		const char *ad_path, struct limits *limits)
{
	struct search search = { .host = host, .settings = settings, .limits = limits };
	int error;

	*limits = (struct limits){ .pid = pid };
	error = host_process_cgroup(host, pid, limits->cgroup)
			?: host_read_domain(host, "/", &search.machine);
	if (error)
		return error;
	limits->each = calloc(strlen(limits->cgroup) * MOST_PER_CGROUP + MOST_OTHERS,
			      sizeof(*limits->each));
	if (!limits->each)
		return -ENOMEM;
	if (host_read_process(host, pid, "comm", limits->comm, sizeof(limits->comm)) > 0)
		limits->comm[strlen(limits->comm) - 1] = '\0';
	host_read_process(host, pid, "status", search.status, sizeof(search.status));
	search.job_bytes = search.resident_bytes = file_number(search.status, "VmRSS:") * KIB;
	if (ad_path)
		job_ad_from_file(ad_path, &limits->policies);
	else
		job_ad_of_job(host, pid, &limits->policies);

	add_cgroups(&search);
	add_policies(&search);
	add_process_limits(&search);
	add_machine(&search);
	qsort(limits->each, limits->count, sizeof(*limits->each), compare_limits);
	return 0;
}

void limits_free(struct limits *limits)
{
	free(limits->each);
	limits->each = NULL;
}

uint64_t limits_job_bytes(const struct host *host, pid_t pid)
{
	uint64_t bytes = HOST_UNLIMITED;
	struct job_policies policies;

	job_ad_of_job(host, pid, &policies);
	for (size_t i = 0; i < JOB_POLICY_COUNT; i++)
		bytes = min_u64(bytes, policies.each[i].limit_bytes ?: HOST_UNLIMITED);
	return bytes == HOST_UNLIMITED ? 0 : bytes;
}
