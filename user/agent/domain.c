// SPDX-License-Identifier: BSD-2-Clause
#include "agent/domain.h"

#define MAX_DOMAINS 128

struct domain domains[MAX_DOMAINS];
size_t domain_slots_used;

struct domain *domain_find(uint64_t id)
{
	FOR_EACH_DOMAIN(domain)
		if (domain->handle.id == id)
			return domain;
	return NULL;
}

static int need_to_keep(const struct domain *domain)
{
	if (domain->handle.id == MACHINE_ID)
		return 3;
	if (domain->alarm_ns || domain->stall.stalled_ns)
		return 2;
	return domain->incident.id ? 1 : 0;
}

static struct domain *free_slot(void)
{
	struct domain *spare = domain_find(0);

	if (spare)
		return spare;
	if (domain_slots_used < MAX_DOMAINS)
		return &domains[domain_slots_used++];
	spare = domains;
	FOR_EACH_DOMAIN(domain) {
		int difference = need_to_keep(domain) - need_to_keep(spare);

		if (difference < 0 || (!difference && domain->used_ns < spare->used_ns))
			spare = domain;
	}
	return spare;
}

struct domain *domain_get(struct cgroup_handle handle)
{
	struct domain *domain = domain_find(handle.id);

	if (!domain) {
		domain = free_slot();
		domain_forget(domain);
		domain->handle = handle;
	}
	domain->used_ns = clock_mono_ns();
	return domain;
}

void domain_forget(struct domain *domain)
{
	*domain = (struct domain){ .next_look_ns = NEVER_NS };
}

void domain_tell_hooks(const struct domain *domain)
{
	kernel_request(&agent.kernel, &(struct request){
					      .operation = OPERATION_ANSWER,
					      .domain = domain->handle,
					      .pid = domain->hurried_pid,
					      .awaits_grace_period = domain->awaits_grace_period,
					      .stand_aside_until_ns = domain->stand_aside_until_ns,
					      .next_alarm_ns = domain->next_alarm_ns,
					      .quiet_until_ns = domain->quiet_until_ns,
					      .declared_bytes = domain->declared_bytes,
				      });
}

/* Microseconds since boot, so that a restarted agent never repeats one. */
uint64_t domain_incident(struct domain *domain)
{
	static uint64_t last_id;

	if (!domain->incident.id)
		domain->incident.id = last_id =
			max_u64(clock_mono_ns() / MICROSECOND_NS, last_id + 1);
	return domain->incident.id;
}

void domain_end_incident(struct domain *domain)
{
	domain->incident = (struct incident){ 0 };
	domain->stall = (struct stall){ 0 };
}
