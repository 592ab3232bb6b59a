// SPDX-License-Identifier: BSD-2-Clause
#include "policy/units.h"

#include <string.h>

#include "policy/rules.h"
#include "policy/workload.h"

struct layout {
	const struct shortage *shortage;
	const struct snapshot *snapshot;
	struct standing *standings;
	uint8_t kinds[SNAPSHOT_MAX_CGROUPS]; /* enum workload_kind */
	uint16_t heavy_children[SNAPSHOT_MAX_PROCESSES];
	uint64_t tree_bytes[SNAPSHOT_MAX_PROCESSES]; /* with its descendants in the same cgroup */
};

struct unit {
	enum job_unit kind; /* UNIT_UNSET: ask the next row of the table */
	size_t root;
};

static size_t cgroup_of(const struct layout *layout, size_t process)
{
	return layout->snapshot->processes[process].cgroup_index;
}

static size_t cgroup_above(const struct layout *layout, size_t cgroup)
{
	return layout->snapshot->cgroups[cgroup].parent_index;
}

static size_t cgroup_above_in_domain(const struct layout *layout, size_t cgroup)
{
	return cgroup == layout->snapshot->domain_index ? NO_INDEX : cgroup_above(layout, cgroup);
}

static size_t parent_in_cgroup(const struct layout *layout, size_t process)
{
	size_t parent = layout->snapshot->processes[process].parent_index;

	return parent != NO_INDEX && cgroup_of(layout, parent) == cgroup_of(layout, process)
		       ? parent
		       : NO_INDEX;
}

static bool is_heavy(const struct layout *layout, size_t process)
{
	return layout->tree_bytes[process] >= policy_worth_bytes(layout->shortage->limit_bytes);
}

static void weigh_trees(struct layout *layout)
{
	const struct process_facts *processes = layout->snapshot->processes;
	size_t count = layout->snapshot->process_count;

	memset(layout->tree_bytes, 0, count * sizeof(layout->tree_bytes[0]));
	memset(layout->heavy_children, 0, count * sizeof(layout->heavy_children[0]));
	for (size_t i = 0; i < count; i++)
		for (size_t at = i; at != NO_INDEX; at = parent_in_cgroup(layout, at))
			layout->tree_bytes[at] =
				plus_u64(layout->tree_bytes[at], processes[i].freed_bytes);
	for (size_t i = 0; i < count; i++)
		if (is_heavy(layout, i) && parent_in_cgroup(layout, i) != NO_INDEX)
			layout->heavy_children[parent_in_cgroup(layout, i)]++;
}

/* The pilot is the first process from the top with several heavy branches; wrappers have one. */
static bool is_pilot_or_wrapper(const struct layout *layout, size_t process)
{
	for (size_t at = parent_in_cgroup(layout, process); at != NO_INDEX;
	     at = parent_in_cgroup(layout, at))
		if (layout->heavy_children[at] > 1)
			return false;
	return layout->heavy_children[process];
}

static struct unit tree_under_pilot(const struct layout *layout, size_t process)
{
	size_t root = process, parent;

	if (is_pilot_or_wrapper(layout, process))
		return (struct unit){ UNIT_PROCESS, process };
	while ((parent = parent_in_cgroup(layout, root)) != NO_INDEX &&
	       !is_pilot_or_wrapper(layout, parent))
		root = parent;
	/* With nothing heavy in it, the top of the tree may still be the pilot. */
	if (parent == NO_INDEX && !is_heavy(layout, root))
		return (struct unit){ UNIT_PROCESS, process };
	return (struct unit){ UNIT_TREE, root };
}

static bool slot_has_other_cgroup(const struct layout *layout, size_t slot, size_t cgroup)
{
	for (size_t i = 0; i < layout->snapshot->process_count; i++)
		if (cgroup_of(layout, i) != cgroup &&
		    layout->standings[i].shield != SHIELD_SUPERVISOR &&
		    snapshot_cgroup_within(layout->snapshot, cgroup_of(layout, i), slot))
			return true;
	return false;
}

static struct unit unit_in_slot(const struct layout *layout, size_t process, size_t slot)
{
	size_t cgroup = cgroup_of(layout, process);

	if (cgroup != slot && cgroup != layout->snapshot->domain_index &&
	    slot_has_other_cgroup(layout, slot, cgroup))
		return (struct unit){ UNIT_CGROUP, cgroup };
	return tree_under_pilot(layout, process);
}

static const struct rule *rule_naming_unit(const struct layout *layout, size_t process)
{
	for (uint64_t rules = layout->standings[process].rules; rules; rules &= rules - 1) {
		const struct rule *rule =
			&layout->shortage->settings->rules[__builtin_ctzll(rules)];

		if (rule->effects.unit)
			return rule;
	}
	return NULL;
}

/* The cgroup that the rule's pattern matched, or the process's own; never above the domain. */
static size_t cgroup_named_by(const struct layout *layout, const struct rule *rule, size_t process)
{
	size_t cgroup = cgroup_of(layout, process);
	const char *path = SNAPSHOT_PATH(layout->snapshot, cgroup);
	size_t length = rule_cgroup_length(layout->shortage->settings, rule, path);

	for (const char *at = path + length; length && *at; at++)
		if (*at == '/' && cgroup_above_in_domain(layout, cgroup) != NO_INDEX)
			cgroup = cgroup_above(layout, cgroup);
	return cgroup;
}

/* A tree takes in the descendants of a process that its rule matches. */
static struct unit unit_by_rule(const struct layout *layout, size_t process)
{
	const struct rule *own = rule_naming_unit(layout, process);
	struct unit tree = { 0 };

	switch (own ? own->effects.unit : UNIT_UNSET) {
	case UNIT_PROCESS:
	case UNIT_PROCESS_GROUP:
		return (struct unit){ own->effects.unit, process };
	case UNIT_CGROUP:
		return (struct unit){ UNIT_CGROUP, cgroup_named_by(layout, own, process) };
	case UNIT_SLOT:
		return unit_in_slot(layout, process, cgroup_named_by(layout, own, process));
	default:
		break;
	}
	for (size_t at = process; at != NO_INDEX;
	     at = layout->snapshot->processes[at].parent_index) {
		const struct rule *rule = rule_naming_unit(layout, at);

		if (rule && rule->effects.unit == UNIT_TREE)
			tree = (struct unit){ UNIT_TREE, at };
	}
	return tree;
}

static struct unit unit_of_all_or_nothing(const struct layout *layout, size_t process)
{
	struct unit unit = { 0 };

	for (size_t at = cgroup_of(layout, process); at != NO_INDEX;
	     at = cgroup_above_in_domain(layout, at)) {
		enum workload_kind kind = layout->kinds[at];

		if (layout->snapshot->cgroups[at].kills_as_group &&
		    (kind == WORKLOAD_CONTAINER || kind == WORKLOAD_SERVICE ||
		     kind == WORKLOAD_SLURM_STEP))
			unit = (struct unit){ UNIT_CGROUP, at };
	}
	return unit;
}

static struct unit unit_of_batch_system(const struct layout *layout, size_t process)
{
	for (size_t at = cgroup_of(layout, process); at != NO_INDEX;
	     at = cgroup_above(layout, at)) {
		enum workload_kind kind = layout->kinds[at];

		if (kind == WORKLOAD_SLURM_JOB || kind == WORKLOAD_SLURM_STEP ||
		    kind == WORKLOAD_CONDOR_SLOT)
			return unit_in_slot(layout, process, at);
	}
	return (struct unit){ 0 };
}

static struct unit unit_under_group_kill(const struct layout *layout, size_t process)
{
	size_t cgroup = cgroup_of(layout, process);

	/* A limit is declared below the kernel's in order to lose less than everything. */
	if (cgroup == layout->snapshot->domain_index && layout->shortage->has_declared_limit)
		return (struct unit){ 0 };
	for (size_t at = cgroup; at != NO_INDEX; at = cgroup_above_in_domain(layout, at))
		if (layout->snapshot->cgroups[at].kills_as_group)
			return (struct unit){ UNIT_CGROUP, cgroup };
	return (struct unit){ 0 };
}

static struct unit unit_of(const struct layout *layout, size_t process)
{
	static struct unit (*const table[])(const struct layout *, size_t) = {
		unit_by_rule,
		unit_of_all_or_nothing,
		unit_of_batch_system,
		unit_under_group_kill,
	};
	struct unit unit = { 0 };

	if (shield_tier(layout->standings[process].shield) == TIER_NEVER)
		return (struct unit){ UNIT_PROCESS, process };
	for (size_t row = 0; row < COUNT_OF(table) && !unit.kind; row++)
		unit = table[row](layout, process);
	/* The root cgroup is the whole machine, and no job. */
	if (unit.kind == UNIT_CGROUP && cgroup_above(layout, unit.root) == NO_INDEX)
		return (struct unit){ UNIT_PROCESS, process };
	return unit;
}

void units_assign(const struct shortage *shortage, struct standing *standings)
{
	const struct snapshot *snapshot = shortage->snapshot;
	char path[CGROUP_PATH_BYTES];
	struct layout layout;

	layout.shortage = shortage;
	layout.snapshot = snapshot;
	layout.standings = standings;
	for (size_t i = 0; i < snapshot->cgroup_count; i++)
		layout.kinds[i] = (uint8_t)workload_kind(snapshot_path(snapshot, i, path));
	weigh_trees(&layout);
	for (size_t i = 0; i < snapshot->process_count; i++) {
		struct unit unit = unit_of(&layout, i);

		standings[i].unit = (uint8_t)unit.kind;
		standings[i].root = (uint16_t)(unit.kind ? unit.root : i);
	}
}
