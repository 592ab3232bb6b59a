// SPDX-License-Identifier: BSD-2-Clause
#include "stage.h"

#include <string.h>

#include "settings_from.h"

#define CHARGE_BYTES (256 * KIB)

struct stage stage;

void stage_begin(const char *domain, uint64_t limit_bytes)
{
	struct snapshot *snapshot = &stage.snapshot;

	memset(&stage, 0, sizeof(stage));
	snapshot->mono_ns = STAGE_NOW_NS;
	snapshot->cgroups[0] =
		(struct cgroup_facts){ .handle.id = MACHINE_ID, .parent_index = NO_INDEX };
	snapshot->cgroup_count = snapshot->name_bytes = 1;
	snapshot->domain_index = (uint32_t)(stage_cgroup(domain) - snapshot->cgroups);
	snapshot->gauge = (struct gauge){ .limit_bytes = limit_bytes,
					  .high_bytes = UNLIMITED_BYTES,
					  .usage_bytes = limit_bytes,
					  .anon_bytes = limit_bytes,
					  .is_machine = !snapshot->domain_index };
}

static size_t child_named(size_t parent, const char *name, size_t length)
{
	struct snapshot *snapshot = &stage.snapshot;
	size_t index = snapshot->cgroup_count;

	for (size_t i = 0; i < index; i++) {
		const char *known = snapshot->names + snapshot->cgroups[i].name_offset;

		if (snapshot->cgroups[i].parent_index == parent && strlen(known) == length &&
		    !strncmp(known, name, length))
			return i;
	}
	snapshot->cgroups[snapshot->cgroup_count++] = (struct cgroup_facts){
		.handle.id = MACHINE_ID + index,
		.parent_index = (uint16_t)parent,
		.name_offset = (uint16_t)snapshot->name_bytes,
	};
	memcpy(snapshot->names + snapshot->name_bytes, name, length);
	snapshot->name_bytes += (uint32_t)length + 1;
	return index;
}

struct cgroup_facts *stage_cgroup(const char *path)
{
	size_t index = 0;

	for (size_t length; *path && (length = strcspn(path + 1, "/")); path += length + 1)
		index = child_named(index, path + 1, length);
	return &stage.snapshot.cgroups[index];
}

struct process_facts *stage_process(const char *comm, const char *cgroup, uint64_t bytes)
{
	uint32_t pid = 100 + stage.snapshot.process_count;
	struct process_facts *process = &stage.snapshot.processes[stage.snapshot.process_count++];

	*process = (struct process_facts){
		.pid = pid,
		.uid = 1000,
		.process_group = pid,
		.parent_index = NO_INDEX,
		.cgroup_index = (uint16_t)(stage_cgroup(cgroup) - stage.snapshot.cgroups),
		.start_ns = STAGE_NOW_NS - 3600 * SECOND_NS,
		.freed_bytes = bytes,
		.kernel_size_bytes = bytes,
	};
	strncpy(process->comm, comm, sizeof(process->comm) - 1);
	return process;
}

struct process_facts *stage_grow(struct process_facts *process, uint64_t bytes, uint64_t over_ns,
				 uint64_t ago_ns)
{
	uint64_t steps = max_u64(bytes / CHARGE_BYTES, 1),
		 began_ns = STAGE_NOW_NS - ago_ns - over_ns;
	uint64_t before_bytes = minus_u64(process->freed_bytes, bytes);
	struct growth growth;

	growth_start(&growth, before_bytes, began_ns);
	for (uint64_t step = 1; step <= steps; step++)
		growth_update(&growth, before_bytes + bytes / steps * step,
			      began_ns + over_ns / steps * step, true);
	growth_update(&growth, growth.level_bytes, STAGE_NOW_NS, false);
	if (!before_bytes)
		process->start_ns = began_ns;
	process->gained_bytes = growth.gained_bytes;
	process->grew_ns = growth.grew_ns;
	process->pace_ns = growth.pace_ns;
	return process;
}

void stage_adopt(struct process_facts *parent, struct process_facts *child)
{
	child->parent_index = (uint16_t)(parent - stage.snapshot.processes);
	child->process_group = parent->process_group;
	parent->children++;
}

const struct decision *stage_decide_with(const struct settings *settings)
{
	policy_decide(&(struct shortage){ .snapshot = &stage.snapshot,
					  .clues = &stage.clues,
					  .settings = settings,
					  .trigger = TRIGGER_WALL,
					  .limit_bytes = stage.snapshot.gauge.limit_bytes,
					  .swarm_group = stage.swarm_group,
					  .agent_pid = STAGE_AGENT_PID },
		      &stage.decision);
	return &stage.decision;
}

const struct decision *stage_decide(const char *configuration)
{
	return stage_decide_with(settings_from(configuration));
}
