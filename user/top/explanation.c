// SPDX-License-Identifier: BSD-2-Clause
#include "top/explanation.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "live/address_space.h"
#include "policy/workload.h"
#include "top/tables.h"

#define LABEL_CELLS 11
#define MAX_WRAPPED_LINES 8

static const char *const shield_reasons[SHIELD_COUNT] = {
	[SHIELD_INIT] = "it is init",
	[SHIELD_AGENT] = "it is the agent",
	[SHIELD_SUPERVISOR] = "it supervises other people's jobs",
	[SHIELD_UNKILLABLE] = "its oom_score_adj is -1000",
	[SHIELD_OMIT] = "its cgroup is marked user.oomd_omit",
	[SHIELD_AVOID] = "its cgroup is marked user.oomd_avoid",
	[SHIELD_GUARANTEED] = "its oom_score_adj is -900 or below",
	[SHIELD_RESERVED] = "its cgroup is within memory.min or memory.low",
	[SHIELD_RULE_LAST] = "a rule says protect = last",
	[SHIELD_RULE_ALWAYS] = "a rule says protect = always",
	[SHIELD_UNLISTED] = "a rule says only = yes, and no such rule matches it",
	[SHIELD_TOO_SMALL] = "its death would free too little",
};

static const char *const unit_phrases[UNIT_COUNT] = {
	[UNIT_PROCESS] = "this process alone",
	[UNIT_TREE] = "a process tree",
	[UNIT_PROCESS_GROUP] = "a process group",
	[UNIT_CGROUP] = "the cgroup ",
	[UNIT_SWARM] = "a swarm, blamed together and killed from the largest",
};

PRINTF_LIKE(3) static void say(struct canvas *canvas, const char *label, const char *format, ...)
{
	char text[4 * KIB];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	canvas_cell(canvas, INK_HEADING, LABEL_CELLS, FIT_LEFT, label);
	canvas_wrap(canvas, INK_PLAIN, MAX_WRAPPED_LINES, text);
}

static void draw_identity(struct canvas *canvas, const struct process_facts *process,
			  const char *cgroup)
{
	const char *label = WORKLOAD_LABEL(cgroup);

	say(canvas, "Process", "%u (%.15s), user %u, oom_score_adj %d, started %s ago",
	    process->pid, process->comm, process->uid, process->oom_score_adj,
	    DURATION_TEXT(minus_u64(clock_mono_ns(), process->start_ns)));
	say(canvas, "Cgroup", "%s%s%s", cgroup, *label ? ": " : "", label);
}

static void draw_gaps(struct canvas *canvas, const char *label, const char *kind,
		      const struct gaps *gaps)
{
	if (!gaps->count) {
		say(canvas, label, "no %s", kind);
		return;
	}
	say(canvas, label, "%" PRIu64 " %s; the largest is %s of %s (%.0f%%)", gaps->count, kind,
	    SIZE_TEXT(gaps->largest_bytes), SIZE_TEXT(gaps->total_bytes),
	    100 * (double)gaps->largest_bytes / (double)gaps->total_bytes);
}

static void draw_memory(struct canvas *canvas, const struct process_facts *process)
{
	struct address_space space;

	if (address_space_read(host_here(), (pid_t)process->living_tid, &space))
		return;
	canvas_end_line(canvas);
	say(canvas, "Virtual", "%s, of which %s is mapped but untouched",
	    SIZE_TEXT(space.virtual_bytes), SIZE_TEXT(space.untouched_bytes));
	say(canvas, "Resident", "%s, of which %s is anonymous; %s of page tables",
	    SIZE_TEXT(space.resident_bytes), SIZE_TEXT(space.anonymous_bytes),
	    SIZE_TEXT(space.page_table_bytes));
	say(canvas, "Shared", "%s of files, %s of shared memory, %s copy-on-write",
	    SIZE_TEXT(space.file_bytes), SIZE_TEXT(space.shmem_bytes),
	    SIZE_TEXT(process->shared_bytes));
	say(canvas, "Swapped", "%s", SIZE_TEXT(space.swapped_bytes));
	if (!space.has_regions)
		return;
	say(canvas, "Regions", "%" PRIu64 " mapped", space.region_count);
	draw_gaps(canvas, "", "free", &space.free);
	draw_gaps(canvas, "", "holes below 1 GiB", &space.holes);
}

static void draw_rules(struct canvas *canvas, const struct settings *settings, uint64_t rules)
{
	const char *file = settings_string(settings, settings->config_path, 0) ?: "";

	if (!rules)
		say(canvas, "Rules", "none matches");
	for (const char *label = "Rules"; rules; rules &= rules - 1, label = "") {
		const struct rule *rule = &settings->rules[__builtin_ctzll(rules)];

		say(canvas, label, "[rule %s] at %s:%u", settings_string(settings, rule->name, 0),
		    file, rule->line);
	}
}

static void draw_membership(struct canvas *canvas, const struct live_ranking *ranking,
			    const struct job *job)
{
	const struct standing *head = &ranking->decision.standings[job->process_index];
	char members[64] = "";

	if (job->processes > 1)
		snprintf(members, sizeof(members), "; %u processes counted, the largest %u (%s)",
			 job->processes, job->pid, job->comm);
	say(canvas, "Job", "%s%s%s", unit_phrases[job->unit] ?: "",
	    job->unit == UNIT_CGROUP ? SNAPSHOT_PATH(&ranking->snapshot, head->root) : "", members);
	say(canvas, "", "frees %s, lately grew by %s, %u faults/s, %u dependant%s",
	    SIZE_TEXT(job->freed_bytes), SIZE_TEXT(job->growth_bytes), job->faults_per_s,
	    job->dependants, job->dependants == 1 ? "" : "s");
}

static void draw_badness(struct canvas *canvas, const struct decision *decision,
			 const struct job *job)
{
	struct badness_terms terms = rank_terms(job, &decision->context);
	char buffer[256];
	struct text text = text_in(buffer, sizeof(buffer));

	for (size_t i = 0; i < terms.count; i++)
		text_addf(&text, "%s%s %s", i ? " x " : "", terms.terms[i].name,
			  FIGURE_TEXT(terms.terms[i].factor));
	say(canvas, "Badness", "%s = %s", FIGURE_TEXT(job->badness), buffer);
}

static void draw_rank(struct canvas *canvas, const struct decision *decision, const struct job *job)
{
	const struct job *first = decision->jobs;
	char rival[96] = "";

	if (shield_tier(job->shield) == TIER_NEVER) {
		say(canvas, "Rank", "never killed: %s", shield_reasons[job->shield]);
		return;
	}
	if (job != first)
		snprintf(rival, sizeof(rival), "; first is %u (%s), with badness %s", first->pid,
			 first->comm, FIGURE_TEXT(first->badness));
	else if (decision->verdict == VERDICT_DEFER)
		snprintf(rival, sizeof(rival), "; left to the kernel, as there is nobody to save");
	say(canvas, "Rank", "%td of %u under %s%s", job - first + 1, decision->context.job_count,
	    policy_names[decision->context.policy], rival);
	if (job->shield)
		say(canvas, "", "a last resort: %s", shield_reasons[job->shield]);
}

static const struct job *job_of(const struct decision *decision, size_t process_index)
{
	for (const struct job *job = decision->jobs; job < decision->jobs + decision->job_count;
	     job++)
		if (job->process_index == decision->standings[process_index].head)
			return job;
	return NULL;
}

static int draw_standing(struct canvas *canvas, struct live *live, const struct live_domain *domain,
			 uint32_t pid)
{
	static struct live_ranking ranking;
	int error = live_rank(live, domain, pid, &ranking);
	const struct process_facts *process = error ? NULL : snapshot_find(&ranking.snapshot, pid);
	size_t index = process ? (size_t)(process - ranking.snapshot.processes) : 0;
	const struct job *job = process ? job_of(&ranking.decision, index) : NULL;

	if (error)
		return error == -ENOENT ? 0 : error;
	canvas_end_line(canvas);
	say(canvas, "Domain", "%s: %s used of %s (%s)", domain_title(domain),
	    SIZE_TEXT(domain->figures.unreclaimable_bytes), SIZE_TEXT(domain->figures.limit_bytes),
	    bound_names[domain->bound]);
	if (!job) {
		say(canvas, "Rank", "none: it is exiting, or has left the domain");
		return 0;
	}
	draw_rank(canvas, &ranking.decision, job);
	draw_membership(canvas, &ranking, job);
	draw_badness(canvas, &ranking.decision, job);
	draw_rules(canvas, &live->settings, ranking.decision.standings[index].rules);
	return 0;
}

int draw_explanation(struct canvas *canvas, struct live *live, uint32_t pid)
{
	struct process_facts process;
	char cgroup[CGROUP_PATH_BYTES];
	int error = live_find_process(live, pid, &process, cgroup)
			    ?: live_list_domains_of(live, cgroup);

	if (error)
		return error;
	draw_identity(canvas, &process, cgroup);
	if (!live->domain_count)
		say(canvas, "Domain", "none: it is outside what the agent guards");
	for (size_t i = 0; !error && i < live->domain_count; i++)
		error = draw_standing(canvas, live, &live->domains[i], pid);
	draw_memory(canvas, &process);
	return error;
}
