// SPDX-License-Identifier: BSD-2-Clause
#include "policy/declared.h"

#include <string.h>
#include <sys/sysinfo.h>

#include "policy/rules.h"
#include "snapshot/snapshot.h"

struct declared_context declared_context_now(void)
{
	struct sysinfo info = { 0 };

	sysinfo(&info);
	return (struct declared_context){ .machine_bytes = (uint64_t)info.totalram * info.mem_unit,
					  .swap_bytes = (uint64_t)info.totalswap * info.mem_unit,
					  .swap_free_bytes =
						  (uint64_t)info.freeswap * info.mem_unit };
}

bool declared_guards(const struct settings *settings, const char *cgroup)
{
	for (size_t i = 0; i < settings->cgroups.count; i++) {
		const char *top = settings_string(settings, settings->cgroups, i);
		size_t length = strlen(top);

		if (!strncmp(cgroup, top, length) &&
		    (length == 1 || !cgroup[length] || cgroup[length] == '/'))
			return true;
	}
	return !settings->cgroups.count;
}

static bool is_top_of_guard(const struct settings *settings, const char *cgroup)
{
	for (size_t i = 0; i < settings->cgroups.count; i++)
		if (!strcmp(settings_string(settings, settings->cgroups, i), cgroup))
			return true;
	return !settings->cgroups.count && !strcmp(cgroup, "/");
}

static uint64_t bytes_or_unlimited(struct amount amount, uint64_t whole_bytes)
{
	return amount_is_set(amount) ? amount_bytes(amount, whole_bytes) : UNLIMITED_BYTES;
}

uint64_t declared_cgroup_bytes(const struct settings *settings, const char *cgroup,
			       uint64_t machine_bytes)
{
	struct effects effects = rules_effects(settings, rules_match_domain(settings, cgroup));
	uint64_t bytes = bytes_or_unlimited(effects.limit, machine_bytes);

	if (!is_top_of_guard(settings, cgroup))
		return bytes;
	return min_u64(bytes, bytes_or_unlimited(settings->limit, machine_bytes));
}

struct declared declared_nearer(struct declared a, struct declared b)
{
	if (b.limit_bytes == UNLIMITED_BYTES)
		return a;
	if (a.limit_bytes == UNLIMITED_BYTES)
		return b;
	return b.limit_bytes + a.used_bytes < a.limit_bytes + b.used_bytes ? b : a;
}

/* With swap, or a job could escape its limit by being swapped out. */
struct declared declared_with_limit(struct declared declared, const struct gauge *gauge,
				    uint64_t limit_bytes)
{
	return declared_nearer(
		declared, (struct declared){ limit_bytes, gauge->anon_bytes + gauge->swap_bytes });
}

/* A margin meant for a large slot on many cores must not swallow a small cgroup whole. */
static uint64_t margin_bytes(const struct settings *settings, const struct gauge *gauge,
			     const struct declared_context *context)
{
	uint64_t bytes = min_u64(settings->margin_per_core_bytes * max_u64(context->cpu_count, 1),
				 gauge->limit_bytes / 2);
	bool swap_is_low = !amount_is_set(settings->min_swap_free) ||
			   context->swap_free_bytes <=
				   amount_bytes(settings->min_swap_free, context->swap_bytes);

	if (gauge->is_machine && swap_is_low)
		return max_u64(bytes,
			       amount_bytes(settings->min_available, context->machine_bytes));
	return gauge->limit_bytes == UNLIMITED_BYTES ? 0 : bytes;
}

struct declared declared_on_domain(const struct settings *settings, const char *cgroup,
				   const struct gauge *gauge,
				   const struct declared_context *context)
{
	uint64_t margin = margin_bytes(settings, gauge, context);
	struct declared declared = {
		.limit_bytes = margin ? max_u64(minus_u64(gauge->limit_bytes, margin), MIB)
				      : UNLIMITED_BYTES,
		.used_bytes = gauge_unreclaimable_bytes(gauge),
	};

	return declared_with_limit(declared, gauge,
				   declared_cgroup_bytes(settings, cgroup, context->machine_bytes));
}

uint64_t declared_least_process_bytes(const struct settings *settings, uint64_t machine_bytes)
{
	uint64_t bytes = UNLIMITED_BYTES;

	for (uint64_t rules = rules_limiting_processes(settings); rules; rules &= rules - 1)
		bytes = min_u64(bytes,
				amount_bytes(settings->rules[__builtin_ctzll(rules)].effects.limit,
					     machine_bytes));
	return bytes;
}
