// SPDX-License-Identifier: BSD-2-Clause
#include "snapshot/survey.h"

#include <string.h>

static int begin(struct kernel *kernel, struct cgroup_handle domain, enum operation operation)
{
	struct desk *desk = kernel->desk;

	memset(desk->cgroup_slots, 0, sizeof(desk->cgroup_slots));
	memset(&desk->snapshot, 0, offsetof(struct snapshot, processes));
	return kernel_request(kernel,
			      &(struct request){ .operation = operation, .domain = domain });
}

int survey_open(struct kernel *kernel, struct cgroup_handle domain)
{
	return begin(kernel, domain, OPERATION_OPEN);
}

int survey_gauge(struct kernel *kernel, struct cgroup_handle domain)
{
	return begin(kernel, domain, OPERATION_GAUGE);
}

int survey_regauge(struct kernel *kernel)
{
	return kernel_request(
		kernel,
		&(struct request){ .operation = OPERATION_GAUGE,
				   .domain = snapshot_domain(&kernel->desk->snapshot)->handle });
}

static void add(struct kernel *kernel, struct request request)
{
	const struct snapshot *snapshot = &kernel->desk->snapshot;

	request.operation = OPERATION_SURVEY;
	if (!request.within && !snapshot_is_machine(snapshot))
		request.within = snapshot_domain(snapshot)->handle.address;
	kernel_request(kernel, &request);
}

void survey_notable(struct kernel *kernel, uint64_t limit_bytes, uint32_t extra_pid)
{
	struct snapshot *snapshot = &kernel->desk->snapshot;
	struct request request = {
		.pid = extra_pid,
		.floor_bytes = min_u64(max_u64(NOTABLE_BYTES, limit_bytes / 4096), 16 * MIB),
		.ceiling_bytes = UNLIMITED_BYTES,
	};
	uint64_t lowest_bytes = request.floor_bytes;

	add(kernel, request);
	if (!snapshot->overflowed || survey_gauge(kernel, snapshot_domain(snapshot)->handle))
		return;
	request.floor_bytes = min_u64(limit_bytes, snapshot->gauge.usage_bytes) / 16;
	while (!snapshot->overflowed && request.ceiling_bytes > lowest_bytes) {
		request.floor_bytes = max_u64(request.floor_bytes / 4, lowest_bytes);
		add(kernel, request);
		request.ceiling_bytes = request.floor_bytes;
	}
}

void survey_rest(struct kernel *kernel)
{
	add(kernel, (struct request){ .ceiling_bytes = UNLIMITED_BYTES, .is_thorough = true });
}

const struct process_facts *survey_process(struct kernel *kernel, uint32_t pid)
{
	add(kernel, (struct request){ .pid = pid });
	return snapshot_find(&kernel->desk->snapshot, pid);
}

void survey_members(struct kernel *kernel, const struct membership *membership)
{
	add(kernel, (struct request){ .ceiling_bytes = UNLIMITED_BYTES,
				      .is_thorough = true,
				      .skips_dying = true,
				      .within = membership->cgroup_address,
				      .tree_root = membership->tree_root,
				      .process_group = membership->process_group });
}

bool survey_finds(struct kernel *kernel, uint32_t pid, uint64_t start_ns)
{
	return !kernel_request(kernel, &(struct request){ .operation = OPERATION_IDENTIFY,
							  .pid = pid,
							  .start_ns = start_ns });
}
