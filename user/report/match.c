// SPDX-License-Identifier: BSD-2-Clause
/* Turns decisions and kills into incidents: who foresaw what. */
#include <string.h>

#include "report/model.h"

/* Longer than any group kill takes; a later kill with the same oom_id is another event. */
#define EVENT_MAX_NS (60 * SECOND_NS)

const char *const outcome_names[OUTCOME_COUNT] = {
	[OUTCOME_KILLED] = "killed",
	[OUTCOME_ANTICIPATED] = "anticipated",
	[OUTCOME_MISTERMINATED] = "misterminated",
	[OUTCOME_PENDING] = "pending",
	[OUTCOME_DEFERRED] = "deferred",
	[OUTCOME_NO_VICTIM] = "no_victim",
	[OUTCOME_UNFORESEEN] = "unforeseen",
	[OUTCOME_LOST_RACE] = "lost_race",
	[OUTCOME_UNWATCHED] = "unwatched",
	[OUTCOME_FORCED] = "forced",
};

typedef ARRAY(struct incident) incident_array;

static int order_decisions(const void *first, const void *second)
{
	const struct decision *a = first, *b = second;

	return order_places(&a->at, &b->at) ?: ORDER(a->event, b->event)
		       ?: ORDER(a->at.incident, b->at.incident) ?: ORDER(a->victim.pid, b->victim.pid);
}

static int order_by_event(const struct kill *a, const struct kill *b)
{
	return ORDER(a->at.boot, b->at.boot) ?: ORDER(a->at.domain, b->at.domain)
		       ?: ORDER(a->run, b->run) ?: ORDER(a->oom_id, b->oom_id);
}

/* Ties keep the order of the input, where the kernel's own choice comes first. */
static int order_kills(const void *first, const void *second)
{
	const struct kill *a = first, *b = second;

	return order_by_event(a, b) ?: ORDER(a->at.mono_ns, b->at.mono_ns)
				    ?: ORDER(a->sequence, b->sequence);
}

static int order_incident_places(const void *first, const void *second)
{
	const struct incident *a = first, *b = second;

	return order_places(a->at, b->at) ?: ORDER(a->kills, b->kills);
}

static int order_drops(const void *first, const void *second)
{
	const struct drop *a = first, *b = second;

	return ORDER(a->boot, b->boot) ?: ORDER(a->mono_ns, b->mono_ns) ?: ORDER(a->count, b->count);
}

static bool joins_event(const struct incident *event, const struct kill *kill)
{
	uint64_t longest_ns = kill->oom_id ? EVENT_MAX_NS : 0;

	return !order_by_event(event->kills, kill) &&
	       kill->at.mono_ns - event->at->mono_ns <= longest_ns;
}

/* Groups the kills into events, each victim once. */
static incident_array find_events(struct report *report)
{
	struct kill *kills = report->kills.items;
	incident_array events = { 0 };
	struct names seen = { 0 };
	size_t kept = 0;

	for (size_t i = 0; i < report->kills.count; i++)
		kills[i].sequence = (uint32_t)i;
	ARRAY_SORT(report->kills, order_kills);
	for (size_t i = 0; i < report->kills.count; i++) {
		uint64_t key[2];

		if (!events.count || !joins_event(&events.items[events.count - 1], &kills[i]))
			ARRAY_ADD(events, (struct incident){ .at = &kills[kept].at,
							     .kills = &kills[kept] });
		key[0] = events.count;
		key[1] = kills[i].victim.pid;
		if (names_add_bytes(&seen, key, sizeof(key)) <= kept)
			continue;
		kills[kept++] = kills[i];
		events.items[events.count - 1].kill_count++;
	}
	report->kills.count = kept;
	names_free(&seen);
	ARRAY_SORT(events, order_incident_places);
	return events;
}

static bool is_at_or_below(const struct report *report, name_id cgroup, name_id top)
{
	const char *path = report_name(report, cgroup);
	size_t length = strlen(report_name(report, top));

	return length && !strncmp(path, report_name(report, top), length) &&
	       (!path[length] || path[length] == '/');
}

static bool is_in_job(const struct report *report, const struct decision *decision,
		      const struct victim *killed)
{
	if (killed->pid == decision->victim.pid)
		return true;
	return decision->unit == UNIT_CGROUP &&
	       is_at_or_below(report, killed->cgroup, decision->victim.cgroup);
}

/*
 * The kernel reports processes. Those of one cgroup are taken for one job, unless the victim is in
 * it too: of a group kill's later victims, the kernel's log names only the whole group.
 */
static uint32_t count_co_runners_killed(const struct report *report,
					const struct incident *incident)
{
	const struct decision *decision = incident->decision;
	struct names jobs = { 0 };
	size_t count;

	for (size_t i = 0; i < incident->kill_count; i++) {
		const struct victim *killed = &incident->kills[i].victim;
		bool by_cgroup = killed->cgroup &&
				 !is_at_or_below(report, decision->victim.cgroup, killed->cgroup);
		uint32_t key[2] = { by_cgroup, by_cgroup ? killed->cgroup : killed->pid };

		if (!is_in_job(report, decision, killed))
			names_add_bytes(&jobs, key, sizeof(key));
	}
	count = names_count(&jobs) - 1;
	names_free(&jobs);
	return (uint32_t)min_u64(count, decision->co_runners);
}

static void join(const struct report *report, struct incident *decided,
		 const struct incident *event)
{
	decided->kills = event->kills;
	decided->kill_count = event->kill_count;
	if (decided->outcome == OUTCOME_DEFERRED)
		return;
	decided->outcome = OUTCOME_ANTICIPATED;
	decided->same_victim = is_in_job(report, decided->decision, &event->kills->victim);
	decided->co_runners_killed = count_co_runners_killed(report, decided);
}

/*
 * An idle agent writes nothing, so the end of one node's log says little: the input ends with the
 * latest record of any node, unless this one's agent is known to have stopped.
 */
static bool window_outlasts_input(const struct report *report, const struct place *at)
{
	const struct boot *boot = &report->boots.items[at->boot];

	if (plus_u64(at->mono_ns, report->options.window_ns) <= boot->last_mono_ns)
		return false;
	return boot->ends_in_stop ||
	       plus_u64(at->time_ns, report->options.window_ns) > report->last_record_ns;
}

static enum outcome outcome_alone(const struct report *report, const struct decision *decision)
{
	switch (decision->event) {
	case EVENT_PREEMPT:
		return OUTCOME_KILLED;
	case EVENT_DEFER:
		return OUTCOME_DEFERRED;
	case EVENT_NO_VICTIM:
		return OUTCOME_NO_VICTIM;
	default:
		return window_outlasts_input(report, &decision->at) ? OUTCOME_PENDING
								    : OUTCOME_MISTERMINATED;
	}
}

static enum outcome outcome_unmatched(const struct kill *kill, const struct decision *latest)
{
	/* The agent defers once per incident, though the kernel may need several kills. */
	if (latest && latest->event == EVENT_DEFER && same_series(&latest->at, &kill->at) &&
	    kill->at.incident && kill->at.incident == latest->at.incident)
		return OUTCOME_DEFERRED;
	if (kill->forced)
		return OUTCOME_FORCED;
	if (kill->mode == MODE_ABSENT)
		return OUTCOME_UNWATCHED;
	return kill->mode == MODE_DRY_RUN ? OUTCOME_UNFORESEEN : OUTCOME_LOST_RACE;
}

static name_id site_of(const struct report *report, const struct place *at, name_id stated)
{
	return stated ?: report->boots.items[at->boot].site;
}

static void add_decided(struct report *report)
{
	for (size_t i = 0; i < report->decisions.count; i++) {
		const struct decision *decision = &report->decisions.items[i];

		ARRAY_ADD(report->incidents,
			  (struct incident){ .at = &decision->at,
					     .decision = decision,
					     .outcome = outcome_alone(report, decision),
					     .site = site_of(report, &decision->at, decision->site),
					     .trigger = decision->trigger });
	}
}

static bool awaits_kernel(const struct decision *decision)
{
	return decision->event == EVENT_WOULD_PREEMPT || decision->event == EVENT_DEFER;
}

/* A second kill in an incident says nothing for an earlier incident's decision. */
static bool repeats_kill(const struct incident *decided, const struct incident *event)
{
	return decided->kills && same_series(decided->at, event->at) && event->at->incident &&
	       event->at->incident == decided->at->incident;
}

/* Both lists are in the order of their places, and the first incidents are the decisions. */
static void match_events(struct report *report, const incident_array *events)
{
	const struct decision *decisions = report->decisions.items;
	ARRAY(size_t) waiting = { 0 };
	size_t next = 0;

	for (size_t i = 0; i < events->count; i++) {
		struct incident event = events->items[i];
		const struct place *latest;

		for (; next < report->decisions.count &&
		       order_places(&decisions[next].at, event.at) <= 0;
		     next++)
			if (awaits_kernel(&decisions[next]))
				ARRAY_ADD(waiting, next);
		latest = waiting.count ? &decisions[waiting.items[waiting.count - 1]].at : NULL;
		if (latest && same_series(latest, event.at) && !event.kills->forced &&
		    !repeats_kill(&report->incidents.items[next - 1], &event) &&
		    event.at->mono_ns - latest->mono_ns <= report->options.window_ns) {
			join(report, &report->incidents.items[waiting.items[--waiting.count]],
			     &event);
			continue;
		}
		event.outcome = outcome_unmatched(event.kills, next ? &decisions[next - 1] : NULL);
		event.site = site_of(report, event.at, event.kills->site);
		event.trigger = report->triggers[TRIGGER_WALL];
		ARRAY_ADD(report->incidents, event);
	}
	free(waiting.items);
}

/* The same input gives the same output, in whatever order its files were named. */
static int order_by_time(const void *first, const void *second, void *context)
{
	const struct incident *a = first, *b = second;
	const struct report *report = context;

	return ORDER(a->at->time_ns, b->at->time_ns)
		       ?: strcmp(report_name(report, report_node(report, a->at)),
				 report_name(report, report_node(report, b->at)))
		       ?: ORDER(a->at->mono_ns, b->at->mono_ns)
		       ?: strcmp(report_name(report, a->at->domain), report_name(report, b->at->domain))
		       ?: ORDER(a->decision, b->decision) ?: ORDER(a->kills, b->kills);
}

/* A loop is named after its first incident, whose own record cannot yet know of it. */
static void find_loops(struct report *report)
{
	struct incident **latest = memory_zeroed(report->decisions.count, sizeof(void *));
	struct names keys = { 0 };

	for (size_t i = 0; i < report->incidents.count; i++) {
		struct incident *incident = &report->incidents.items[i];
		const struct decision *decision = incident->decision;
		uint64_t key[3] = { incident->at->boot, incident->at->domain };
		struct incident **previous;

		if (!decision)
			continue;
		key[2] = decision->loop ?: decision->at.incident;
		previous = &latest[names_add_bytes(&keys, key, sizeof(key)) - 1];
		if (decision->loop_count > 1) {
			incident->loop_start = incident;
			incident->loop_size = decision->loop_count;
		}
		if (decision->loop_count > 1 && *previous) {
			incident->loop_start = (*previous)->loop_start ?: *previous;
			(*previous)->loop_start = incident->loop_start;
			(*previous)->loop_size = 0;
		}
		*previous = incident;
	}
	names_free(&keys);
	free(latest);
}

static int order_samples(const void *first, const void *second)
{
	return order_places(&((const struct sample *)first)->at,
			    &((const struct sample *)second)->at);
}

void report_finish(struct report *report)
{
	incident_array events;

	ARRAY_SORT_UNIQUE(report->decisions, order_decisions);
	kernel_merge(report);
	periods_assign(report);
	warnings_finish(report);
	ARRAY_SORT_UNIQUE(report->samples, order_samples);
	ARRAY_SORT_UNIQUE(report->drops, order_drops);
	for (size_t i = 0; i < report->drops.count; i++)
		report->dropped_records =
			plus_u64(report->dropped_records, report->drops.items[i].count);

	events = find_events(report);
	add_decided(report);
	match_events(report, &events);
	free(events.items);
	for (size_t i = 0; i < report->incidents.count; i++)
		report->incidents.items[i].warning =
			warnings_first_before(report, report->incidents.items[i].at);
	if (report->incidents.count)
		qsort_r(report->incidents.items, report->incidents.count, sizeof(struct incident),
			order_by_time, report);
	find_loops(report);
}
