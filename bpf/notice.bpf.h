/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Wakes the agent when something has moved, so that it never has to poll. */
#pragma once

#include "gauge.bpf.h"

/* Until the agent has answered with a time of its own. */
#define NOTICE_QUIET_NS (10 * MILLISECOND_NS)

/* Not on the stack: the deepest chain of calls needs nearly all of its 512 bytes. */
static const struct domain_entry fresh_domain;

static __always_inline struct domain_entry *domain_entry(struct cgroup_handle domain)
{
	struct domain_entry *entry = bpf_map_lookup_elem(&domains, &domain.id);

	if (entry)
		return entry;
	bpf_map_update_elem(&domains, &domain.id, &fresh_domain, BPF_NOEXIST);
	entry = bpf_map_lookup_elem(&domains, &domain.id);
	if (entry)
		entry->cgroup = domain.address;
	return entry;
}

__noinline int send_notice(__u32 kind, __u32 pid, __u64 domain_id, address_t cgroup)
{
	struct message *message = message_begin(&notices, SHORT_MESSAGE_BYTES, kind);

	if (!message)
		return -1;
	message->pid = pid;
	message->notice.cpu_count =
		(__u32)READ(task_struct, bpf_get_current_task(), nr_cpus_allowed);
	message->domain = (struct cgroup_handle){ .id = domain_id, .address = cgroup };
	bpf_ringbuf_submit(message, BPF_RB_FORCE_WAKEUP);
	return 0;
}

static __always_inline void request_sweep(void)
{
	if (!controls.is_sweep_due && !send_notice(MESSAGE_SWEEP, 0, 0, 0))
		controls.is_sweep_due = true;
}

/*
 * Usage hides what replaces page cache, so a nearly full domain always counts as moving. Every
 * cgroup is noticed once, since the agent may know of a limit that the kernel does not.
 */
static __always_inline void notice_if_moved(struct domain_entry *entry, __u64 domain_id,
					    __u64 usage, __u64 limit)
{
	__u64 moved = max_u64(usage, entry->noticed_usage_bytes) -
		      min_u64(usage, entry->noticed_usage_bytes);

	limit = min_u64(limit, entry->declared_bytes ?: UNLIMITED_BYTES);
	if (entry->noticed_usage_bytes && moved < limit / 64 && usage < limit - limit / 8)
		return;
	if (!send_notice(MESSAGE_NOTICE, 0, domain_id, entry->cgroup))
		entry->noticed_usage_bytes = usage ?: 1;
}

/* Claims the next look at the domain, if it is time for one. */
static __always_inline bool is_due(struct domain_entry *entry)
{
	__u64 now_ns = bpf_ktime_get_ns();

	if (now_ns < entry->quiet_until_ns)
		return false;
	entry->quiet_until_ns = now_ns + NOTICE_QUIET_NS;
	return true;
}

__noinline int watch_memcg(address_t memcg)
{
	struct cgroup_handle domain = cgroup_handle(READ_ADDRESS(mem_cgroup, memcg, css.cgroup));
	struct domain_entry *entry = domain_entry(domain);

	if (entry && is_due(entry))
		notice_if_moved(entry, domain.id, memcg_usage_bytes(memcg),
				memcg_ceiling_bytes(memcg));
	return 0;
}

__noinline int watch_machine(void)
{
	struct domain_entry *entry = domain_entry((struct cgroup_handle){ .id = MACHINE_ID });
	struct gauge gauge = { 0 };

	if (!entry || !is_due(entry))
		return 0;
	gauge_machine(&gauge);
	notice_if_moved(entry, MACHINE_ID, gauge.usage_bytes, gauge.limit_bytes);
	return 0;
}

static long watch_next_ancestor(__u64 index, address_t *memcg)
{
	address_t parent = css_parent(*memcg);

	if (!parent)
		return 1;
	watch_memcg(*memcg);
	*memcg = parent;
	return 0;
}

__noinline int watch_domains_of(address_t task)
{
	address_t memcg = task_memcg(task);

	bpf_loop(MAX_CGROUP_DEPTH, watch_next_ancestor, &memcg, 0);
	return watch_machine();
}
