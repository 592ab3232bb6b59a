// SPDX-License-Identifier: BSD-2-Clause
#include "agent/wall.h"

#include <string.h>

#include "action/realtime.h"
#include "action/reaper.h"
#include "action/signal.h"
#include "agent/grace.h"
#include "agent/strike.h"
#include "log/journal.h"
#include "snapshot/survey.h"

/* No task is held for this long, so the kernel has settled it. */
#define STALE_ALARM_NS SECOND_NS
#define STAND_ASIDE_NS SECOND_NS
#define LEAST_QUIET_NS (20 * MILLISECOND_NS)
#define LONGEST_QUIET_NS (250 * MILLISECOND_NS)
#define DEBT_PATIENCE_NS (750 * MILLISECOND_NS)
#define FOLLOW_UP_NS (100 * MILLISECOND_NS)

/* One cgroup may have a fifth of the agent's time, after a burst of two seconds. */
#define RATION_REST_FACTOR 5
#define RATION_CREDIT_NS (10 * SECOND_NS)

/* The most that the kernel would kill for is eight pages. */
#define KILLING_PAGES 8ULL

static void record_kernel_kill(struct domain *domain, const struct message *message)
{
	/* The rest of a group kill finds the incident already ended. */
	static struct {
		uint64_t oom_id, incident;
		uint32_t pid;
	} last;
	char cgroup[CGROUP_PATH_BYTES] = "";
	struct job victim = { .pid = message->pid,
			      .uid = message->kill.uid,
			      .oom_score_adj = message->kill.oom_score_adj,
			      .unit = UNIT_PROCESS,
			      .priority = PRIORITY_NORMAL,
			      .processes = 1,
			      .freed_bytes = message->kill.size_bytes,
			      .kernel_size_bytes = message->kill.size_bytes,
			      .age_ms = minus_u64(message->mono_ns, message->kill.start_ns) /
					MILLISECOND_NS };

	if (last.oom_id != message->kill.oom_id) {
		last.oom_id = message->kill.oom_id;
		last.incident = domain_incident(domain);
		last.pid = victim.pid;
	} else if (last.pid == victim.pid) {
		return; /* a group kill comes to its first victim a second time */
	}
	memcpy(victim.comm, message->kill.comm, COMM_BYTES - 1);
	if (!survey_open(&agent.kernel, message->kill.cgroup))
		snapshot_path(assessment.snapshot, assessment.snapshot->domain_index, cgroup);
	journal_write(
		&(struct record){ .event = EVENT_KERNEL_KILL,
				  .mono_ns = message->mono_ns,
				  .dry_run = agent.settings->dry_run,
				  .incident = last.incident,
				  .domain = { .path = assessment.path,
					      .id = domain->handle.id,
					      .limit_bytes = assessment.gauge.limit_bytes,
					      .usage_bytes = assessment.gauge.limit_bytes },
				  .oom_id = message->kill.oom_id,
				  .victim = { &victim, *cgroup ? cgroup : assessment.path } });
}

static void hear_kernel_kill(const struct message *message)
{
	struct domain *domain;

	if (!assess_domain(message->domain))
		return;
	domain = assessment.domain;
	record_kernel_kill(domain, message);
	/* With no victim of ours, the shortage outlasts whatever the kernel kills. */
	if (domain->incident.decision != EVENT_NO_VICTIM)
		domain_end_incident(domain);
	domain->alarm_ns = domain->stand_aside_until_ns = 0;
	domain->next_look_ns = assessment.now_ns + FOLLOW_UP_NS;
	domain_tell_hooks(domain);
}

void wall_hear(const struct message *message)
{
	struct domain *domain;

	if (message->kind == MESSAGE_KERNEL_KILL) {
		hear_kernel_kill(message);
		return;
	}
	domain = domain_get(message->domain);
	if (!domain->alarm_ns) {
		domain->wall_ns = message->mono_ns - message->wall.waited_us * MICROSECOND_NS;
		domain->is_last_rounds = false;
	}
	domain->alarm_ns = message->mono_ns;
	domain->held_pid = message->pid;
	domain->is_last_rounds |= message->wall.is_last_rounds;
}

static bool is_at_wall(const struct domain *domain, const struct gauge *gauge)
{
	uint64_t slack_bytes = gauge->is_machine ? agent.kernel.controls->machine_slack_bytes
						 : KILLING_PAGES * (uint64_t)getpagesize() - 1;

	return gauge->room_bytes <= slack_bytes && (domain->is_last_rounds || !gauge->may_swap);
}

/* A job that has been told to go is the lesser evil, whoever ranks first by now. */
static const struct job *choose_victim(const struct decision *decision)
{
	for (size_t i = 0; i < decision->context.job_count; i++)
		if (grace_of(&decision->jobs[i]))
			return &decision->jobs[i];
	return decision->jobs;
}

/* Page tables and shared memory are freed by the victim alone, which may be starved of CPU. */
static void hurry(struct domain *domain, const struct process_facts *dying)
{
	if (!reaper_is_busy(dying->pid))
		signal_process(&agent.kernel, dying, 0, assessment.snapshot->holds_caller);
	if (survey_finds(&agent.kernel, dying->pid, dying->start_ns) &&
	    realtime_lend(dying->living_tid))
		domain->hurried_pid = dying->pid;
}

static uint64_t accounted_bytes(const struct job *except)
{
	return policy_held_bytes(&assessment.decision, except) + assessment.gauge.cache_bytes;
}

static void strike(struct domain *domain)
{
	const struct job *victim = choose_victim(&assessment.decision);

	if (!agent.settings->dry_run)
		domain->debt = (struct debt){ accounted_bytes(victim) + victim->freed_bytes / 2,
					      assessment.now_ns + DEBT_PATIENCE_NS };
	strike_kill(victim, domain->wall_ns);
}

/* Returns whether memory is on its way. */
static bool act(struct domain *domain)
{
	const struct decision *decision = &assessment.decision;
	bool is_owed = assessment.now_ns < domain->debt.written_off_ns &&
		       accounted_bytes(NULL) < domain->debt.repaid_bytes;

	if (decision->verdict == VERDICT_WAIT) {
		if (is_owed)
			domain->debt.written_off_ns = assessment.now_ns + DEBT_PATIENCE_NS;
		if (!agent.settings->dry_run)
			hurry(domain, decision->dying);
		return true;
	}
	/* The victim has gone, but most kernels free its page tables only after a grace period. */
	domain->awaits_grace_period = is_owed;
	if (is_owed)
		return true;
	if (decision->verdict != VERDICT_KILL) {
		strike_nobody(decision->reason);
		return false;
	}
	strike(domain);
	return !agent.settings->dry_run;
}

/* An alarm takes a CPU from a reaper, or from a hold, which has only so many rounds to give up. */
static uint64_t freeing_quiet_ns(const struct domain *domain)
{
	return min_u64(max_u64(minus_u64(assessment.now_ns, domain->wall_ns), LEAST_QUIET_NS),
		       LONGEST_QUIET_NS);
}

static void answer(struct domain *domain, uint64_t alarm_ns)
{
	uint64_t rationed_ns = domain->handle.id == MACHINE_ID
				       ? 0
				       : ration_next_ns(&domain->walls, RATION_CREDIT_NS);

	domain->next_alarm_ns = domain->hurried_pid = 0;
	domain->awaits_grace_period = false;
	if (assessment.now_ns > alarm_ns + STALE_ALARM_NS || !is_at_wall(domain, &assessment.gauge))
		return;
	if (assessment.now_ns < rationed_ns) {
		domain->stand_aside_until_ns = rationed_ns;
		return;
	}
	assessment.facts.limit_bytes =
		min_u64(assessment.gauge.limit_bytes, assessment.machine_bytes);
	/* Reclaim has just shown it, whatever the estimate says. */
	assessment.facts.unreclaimable_bytes = assessment.gauge.usage_bytes;
	assess_victim(TRIGGER_WALL, domain->held_pid);
	if (survey_regauge(&agent.kernel) || !is_at_wall(domain, &assessment.snapshot->gauge))
		return;
	if (act(domain))
		domain->next_alarm_ns = clock_mono_ns() + freeing_quiet_ns(domain);
	else
		domain->stand_aside_until_ns = clock_mono_ns() + STAND_ASIDE_NS;
	domain->next_look_ns = assessment.now_ns + FOLLOW_UP_NS;
}

/* The machine first, and then whoever has had the least of the agent's time. */
static struct domain *next_in_turn(void)
{
	struct domain *next = NULL;

	FOR_EACH_DOMAIN(domain) {
		if (!domain->alarm_ns)
			continue;
		if (domain->handle.id == MACHINE_ID)
			return domain;
		if (!next || domain->walls.repaid_ns < next->walls.repaid_ns)
			next = domain;
	}
	return next;
}

bool wall_serve(void)
{
	struct domain *domain = next_in_turn();
	uint64_t alarm_ns;

	if (!domain)
		return false;
	alarm_ns = domain->alarm_ns;
	domain->alarm_ns = 0;
	if (!assess_domain(domain->handle))
		return true;
	answer(domain, alarm_ns);
	domain_tell_hooks(domain);
	ration_charge(&domain->walls, assessment.now_ns, RATION_REST_FACTOR);
	return true;
}
