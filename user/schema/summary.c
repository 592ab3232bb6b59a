// SPDX-License-Identifier: BSD-2-Clause
#include "schema/summary.h"

#include <signal.h>
#include <string.h>

#include "schema/names.h"

#define SHOWN_NAME_BYTES 160

/* The end of a cgroup's path says the most, so that is what stays of a long one. */
static void add_short_name(struct text *text, const char *name)
{
	const char *rest = name + minus_u64(strlen(name), SHOWN_NAME_BYTES);
	char buffer[SHOWN_NAME_BYTES + 1];
	struct text shown;

	for (;; rest += SHOWN_NAME_BYTES / 8) {
		shown = text_in(buffer, sizeof(buffer));
		text_add_name(&shown, rest);
		if (!shown.overflowed)
			break;
	}
	text_addf(text, "%s%s", rest == name ? "" : "...", buffer);
}

static void add_domain(struct text *text, const struct record_domain *domain)
{
	if (!domain->path || !strcmp(domain->path, "/"))
		text_add(text, "the machine");
	else
		add_short_name(text, domain->path);
}

static void add_who(struct text *text, const struct record_job *who)
{
	char comm[COMM_BYTES + 1] = "";

	if (!who->job) {
		text_add(text, "its job");
		return;
	}
	memcpy(comm, who->job->comm, COMM_BYTES);
	text_add_name(text, comm[0] ? comm : "\"\"");
	text_addf(text, " (pid %u", who->job->pid);
	if (who->job->processes > 1)
		text_addf(text, " and %u more", who->job->processes - 1);
	if (who->cgroup && strlen(who->cgroup) > 1) {
		text_add(text, " in ");
		add_short_name(text, who->cgroup);
	}
	text_add(text, ")");
}

static void add_shortage(struct text *text, const struct record *record)
{
	const struct record_domain *domain = &record->domain;

	add_domain(text, domain);
	if (record->trigger == TRIGGER_STALL) {
		text_add(text, " is stalled");
		if (domain->stall_ms)
			text_addf(text, " for %s",
				  DURATION_TEXT(domain->stall_ms * MILLISECOND_NS));
	} else if (record_is_gentle(record)) {
		text_add(text, " is filling up");
	} else if (record->trigger == TRIGGER_LIMIT) {
		text_add(text, " reached its declared limit");
	} else {
		text_add(text, " is out of memory");
	}
	if (domain->limit_bytes && domain->unreclaimable_bytes)
		text_addf(text, " (%s of %s)", SIZE_TEXT(domain->unreclaimable_bytes),
			  SIZE_TEXT(domain->limit_bytes));
}

static void add_evidence(struct text *text, const struct record *record)
{
	const struct job *job = record->victim.job;

	if (!job)
		return;
	text_addf(text, "; it holds %s", SIZE_TEXT(job->freed_bytes));
	if (job->growth_bytes)
		text_addf(text, " and lately grew by %s", SIZE_TEXT(job->growth_bytes));
}

static void add_preemption(struct text *text, const struct record *record)
{
	bool is_real = record->event == EVENT_PREEMPT;

	if (!record->signal || record->signal == SIGKILL)
		text_add(text, is_real ? "killed " : "would kill ");
	else
		text_addf(text, "%s %s to ", is_real ? "sent" : "would send",
			  SIGNAL_TEXT(record->signal));
	add_who(text, &record->victim);
	text_add(text, ": ");
	add_shortage(text, record);
	add_evidence(text, record);
	if (record->co_runners)
		text_addf(text, "; %u other job%s spared", record->co_runners,
			  record->co_runners == 1 ? "" : "s");
	if (record->loop_count > 1)
		text_addf(text, "; kill %u of a respawn loop", record->loop_count);
}

static void add_warning(struct text *text, const struct record *record)
{
	add_shortage(text, record);
	if (record->domain.time_left_ms)
		text_addf(text, ", about %s left",
			  DURATION_TEXT(record->domain.time_left_ms * MILLISECOND_NS));
	if (!record->victim.job)
		return;
	text_add(text, "; first in line is ");
	add_who(text, &record->victim);
	add_evidence(text, record);
}

static void add_relief(struct text *text, const struct record *record)
{
	if (record->signal)
		text_addf(text, "%s %s to ", record->dry_run ? "would send" : "sent",
			  SIGNAL_TEXT(record->signal));
	else
		text_add(text, record->dry_run ? "would relieve " : "relieving ");
	add_who(text, &record->victim);
	text_add(text, ": ");
	add_shortage(text, record);
}

static void add_degraded(struct text *text, uint32_t degraded)
{
	const char *separator = "degraded: ";

	if (!degraded)
		text_add(text, "nothing is degraded");
	for (size_t bit = 0; bit < DEGRADED_COUNT; bit++) {
		if (!(degraded & 1U << bit))
			continue;
		text_addf(text, "%s%s", separator, degradation_names[bit]);
		separator = ", ";
	}
}

static void add_agent_news(struct text *text, const struct record *record)
{
	if (record->event == EVENT_STOP) {
		text_add(text, "stopped");
	} else if (record->event == EVENT_RELOAD) {
		text_add(text, record->reason ? "reload failed; the old settings stay"
					      : "settings reloaded");
	} else {
		if (record->event == EVENT_START)
			text_add(text, record->dry_run ? "watching in dry-run, killing nothing; "
						       : "guarding memory; ");
		add_degraded(text, record->degraded);
	}
}

static void add_news(struct text *text, const struct record *record)
{
	switch (record->event) {
	case EVENT_WARN:
		add_warning(text, record);
		break;
	case EVENT_RELIEVE:
		add_relief(text, record);
		break;
	case EVENT_PREEMPT:
	case EVENT_WOULD_PREEMPT:
		add_preemption(text, record);
		break;
	case EVENT_ESCALATE:
		text_add(text, "killed ");
		add_who(text, &record->victim);
		text_add(text, ": it was still running after SIGTERM");
		break;
	case EVENT_DEFER:
		text_add(text, "leaving ");
		add_who(text, &record->victim);
		text_add(text, " to the kernel: ");
		add_shortage(text, record);
		text_add(text, " and there is no other job to save");
		break;
	case EVENT_NO_VICTIM:
		add_shortage(text, record);
		text_add(text, " and no job that may be killed would help");
		break;
	case EVENT_KERNEL_KILL:
		text_add(text, "the kernel killed ");
		add_who(text, &record->victim);
		text_add(text, ": ");
		add_shortage(text, record);
		break;
	default:
		add_agent_news(text, record);
	}
}

void summary_add(struct text *text, const struct record *record)
{
	add_news(text, record);
	if (!record->reason)
		return;
	text_add(text, " [");
	add_short_name(text, record->reason);
	text_add(text, "]");
}
