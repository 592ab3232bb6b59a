// SPDX-License-Identifier: BSD-2-Clause
/*
 * A kernel log may name no host, no boot and no time, and may repeat what an agent or another
 * kernel log has said. This finds each kill's node and boot, and counts it once.
 */
#include <ctype.h>
#include <string.h>

#include "report/model.h"

#define PID_BUCKETS 65536
#define NO_BOOT UINT32_MAX
#define AMBIGUOUS UINT32_MAX

#define MINUTE_NS (60 * SECOND_NS)
#define ZONE_STEP_NS (15 * MINUTE_NS)
#define ZONE_SPAN_NS (26 * 60 * MINUTE_NS)

/* What one kill found in an agent's log tells of the others in its file. */
struct anchor {
	name_id node;
	uint32_t boot, boot_number;
};

struct merge {
	struct report *report;
	size_t agent_boots;
	name_id only_node;         /* if the agents' logs hold just one */
	struct names aliases;      /* numbered as `nodes` */
	ARRAY(name_id) nodes;      /* or AMBIGUOUS */
	struct anchor *anchors;    /* by file name */
	uint32_t *latest_with_pid; /* a kill's index plus one */
	ARRAY(uint32_t) previous_with_pid;
};

static uint64_t distance(uint64_t a, uint64_t b)
{
	return a > b ? a - b : b - a;
}

/* `kind` keeps whole names apart from those cut at their first dot. */
static name_id *alias(struct merge *merge, char kind, const char *name, size_t length)
{
	char key[256] = { kind };
	name_id number;

	length = min_u64(length, sizeof(key) - 1);
	for (size_t i = 0; i < length; i++)
		key[i + 1] = (char)tolower((unsigned char)name[i]);
	number = names_add_bytes(&merge->aliases, key, length + 1);
	if (number > merge->nodes.count)
		ARRAY_ADD(merge->nodes, 0);
	return &merge->nodes.items[number - 1];
}

static void learn_node(struct merge *merge, name_id node)
{
	const char *name = report_name(merge->report, node);
	name_id *shortened;

	*alias(merge, 'w', name, strlen(name)) = node;
	shortened = alias(merge, 's', name, strcspn(name, "."));
	*shortened = !*shortened || *shortened == node ? node : AMBIGUOUS;
}

/* Syslog often has the short host name where the agent has the long one, or the reverse. */
static name_id known_node(struct merge *merge, const char *host)
{
	size_t short_length = strcspn(host, ".");
	name_id node = *alias(merge, 'w', host, strlen(host));

	node = node ?: *alias(merge, host[short_length] ? 'w' : 's', host, short_length);
	return node == AMBIGUOUS ? 0 : node;
}

/* 0 if neither the lines nor the file's name tell. */
static name_id stated_node(struct merge *merge, const struct logged_kill *logged)
{
	const struct report *report = merge->report;

	if (logged->host)
		return known_node(merge, report_name(report, logged->host)) ?: logged->host;
	return known_node(merge, basename(report_name(report, logged->file_name)));
}

/* The journal leaves out the dashes. */
static bool same_boot_id(const char *a, const char *b)
{
	for (;; a++, b++) {
		a += strspn(a, "-");
		b += strspn(b, "-");
		if (tolower((unsigned char)*a) != tolower((unsigned char)*b))
			return false;
		if (!*a)
			return true;
	}
}

/* Each log spells odd bytes in its own way, and a pager may have cut the name. */
static bool same_comm(const char *logged, bool is_cut, const char *known)
{
	for (; *logged == *known; logged++, known++)
		if (!*logged)
			return true;
	if (!*logged)
		return is_cut;
	return !isprint((unsigned char)*logged) || (*known && !isprint((unsigned char)*known));
}

/* Local times may be in another zone than ours. */
static bool same_but_for_zone(uint64_t a_ns, uint64_t b_ns, uint64_t slack_ns)
{
	uint64_t apart_ns = distance(a_ns, b_ns);

	return apart_ns <= ZONE_SPAN_NS && (apart_ns + slack_ns) % ZONE_STEP_NS <= 2 * slack_ns;
}

/* printk's clock is not disciplined, and drifts from the agent's. */
static uint64_t most_drift_ns(uint64_t uptime_ns)
{
	return MINUTE_NS + uptime_ns / 1000;
}

/* How far apart the two are in time, or UINT64_MAX if they cannot be the same kill. */
static uint64_t time_apart(const struct logged_kill *logged, const struct kill *known)
{
	const struct kernel_time *time = &logged->time;
	bool both_dated = time->time_ns && known->at.time_ns;
	uint64_t dates_ns = distance(time->time_ns, known->at.time_ns);
	uint64_t uptimes_ns = distance(time->uptime_ns, known->at.mono_ns);

	if (both_dated && dates_ns <= 2 * SECOND_NS)
		return dates_ns;
	if (time->uptime_ns && known->at.mono_ns) {
		uint64_t slack_ns = known->file ? SECOND_NS : most_drift_ns(time->uptime_ns);

		return uptimes_ns <= slack_ns ? uptimes_ns : UINT64_MAX;
	}
	if (!both_dated)
		return 0;
	/* Two logs may disagree on the zone, but one log does not. */
	return dates_ns <= ZONE_SPAN_NS && known->file != logged->kill.file ? dates_ns : UINT64_MAX;
}

static bool could_be_same(const struct report *report, const struct logged_kill *logged,
			  name_id node, const struct kill *known)
{
	const struct boot *boot = &report->boots.items[known->at.boot];
	const struct kill *kill = &logged->kill;

	if (known->victim.pid != kill->victim.pid || (node && node != boot->node))
		return false;
	if (kill->total_vm_bytes && known->total_vm_bytes &&
	    kill->total_vm_bytes != known->total_vm_bytes)
		return false;
	if (logged->boot_id && boot->boot_id &&
	    !same_boot_id(report_name(report, logged->boot_id), report_name(report, boot->boot_id)))
		return false;
	return same_comm(report_name(report, kill->victim.comm), !kill->total_vm_bytes,
			 report_name(report, known->victim.comm));
}

static struct kill *find_twin(const struct merge *merge, const struct logged_kill *logged,
			      name_id node)
{
	uint32_t link = merge->latest_with_pid[logged->kill.victim.pid % PID_BUCKETS];
	uint64_t nearest_ns = UINT64_MAX;
	struct kill *twin = NULL;

	for (; link; link = merge->previous_with_pid.items[link - 1]) {
		struct kill *known = &merge->report->kills.items[link - 1];

		if (could_be_same(merge->report, logged, node, known) &&
		    time_apart(logged, known) < nearest_ns) {
			nearest_ns = time_apart(logged, known);
			twin = known;
		}
	}
	return twin;
}

static void index_new_kills(struct merge *merge)
{
	while (merge->previous_with_pid.count < merge->report->kills.count) {
		const struct kill *kill =
			&merge->report->kills.items[merge->previous_with_pid.count];
		uint32_t *latest = &merge->latest_with_pid[kill->victim.pid % PID_BUCKETS];

		ARRAY_ADD(merge->previous_with_pid, *latest);
		*latest = (uint32_t)merge->previous_with_pid.count;
	}
}

static uint64_t boot_time_ns(const struct boot *boot)
{
	return minus_u64(boot->last_time_ns, boot->last_mono_ns);
}

static bool uptime_fits(const struct kernel_time *time, const struct boot *boot)
{
	return time->uptime_ns && same_but_for_zone(minus_u64(time->time_ns, time->uptime_ns),
						    boot_time_ns(boot), 30 * SECOND_NS);
}

static bool boot_fits(const struct report *report, const struct logged_kill *logged,
		      const struct boot *boot)
{
	const struct kernel_time *time = &logged->time;

	if (logged->boot_id)
		return same_boot_id(report_name(report, logged->boot_id),
				    report_name(report, boot->boot_id));
	if (!time->time_ns)
		return time->uptime_ns;
	return uptime_fits(time, boot) ||
	       (time->time_ns + SECOND_NS >= boot_time_ns(boot) &&
		minus_u64(time->time_ns, boot->last_time_ns) <= report->options.window_ns);
}

/* Of those that fit, the latest: dmesg shows the current boot. */
static uint32_t find_agent_boot(const struct merge *merge, const struct logged_kill *logged,
				name_id node)
{
	const struct anchor *anchor = &merge->anchors[logged->file_name];
	const struct boot *boots = merge->report->boots.items;
	uint32_t found = NO_BOOT;

	if (anchor->node == node && !logged->time.time_ns && logged->time.uptime_ns)
		return anchor->boot_number == logged->boot_number ? anchor->boot : NO_BOOT;
	for (uint32_t i = 0; i < merge->agent_boots; i++)
		if (boots[i].node == node && boot_fits(merge->report, logged, &boots[i]) &&
		    (found == NO_BOOT || boots[i].last_time_ns > boots[found].last_time_ns))
			found = i;
	return found;
}

static bool saw_alive(const struct decision *decision, uint32_t pid)
{
	for (size_t i = 0; i < COUNT_OF(decision->runner_up_pids); i++)
		if (decision->runner_up_pids[i] == pid)
			return true;
	return decision->victim.pid == pid;
}

static int order_by_place(const void *first, const void *second)
{
	return order_places(&((const struct decision *)first)->at,
			    &((const struct decision *)second)->at);
}

/* Whatever the two clocks say, a kill came after every decision that ranked its victim. */
static uint64_t corrected_mono_ns(const struct report *report, const struct place *at, uint32_t pid)
{
	const struct decision *decisions = report->decisions.items;
	uint64_t mono_ns = at->mono_ns;
	size_t next =
		array_count_up_to(&(struct decision){ .at = *at }, decisions,
				  report->decisions.count, sizeof(*decisions), order_by_place);

	for (; next < report->decisions.count && same_series(&decisions[next].at, at) &&
	       decisions[next].at.mono_ns - at->mono_ns <= most_drift_ns(at->mono_ns);
	     next++)
		if (saw_alive(&decisions[next], pid))
			mono_ns = decisions[next].at.mono_ns;
	return mono_ns;
}

static struct place find_place(struct merge *merge, const struct logged_kill *logged, name_id node)
{
	struct report *report = merge->report;
	const struct kernel_time *time = &logged->time;
	struct place at = { .domain = logged->kill.at.domain,
			    .mono_ns = time->uptime_ns,
			    .time_ns = time->time_ns };
	const struct boot *boot;

	node = node ?: merge->anchors[logged->file_name].node ?: merge->only_node ?: logged->file_name;
	at.boot = find_agent_boot(merge, logged, node);
	if (at.boot == NO_BOOT) {
		at.boot = collect_boot(report, report_name(report, node),
				       report_name(report, logged->boot_id));
		return at;
	}
	boot = &report->boots.items[at.boot];
	/* The end of a whole second, so that the kill never precedes a decision within it. */
	if (time->time_ns && !uptime_fits(time, boot))
		at.mono_ns = minus_u64(time->time_ns + (time->whole_seconds ? SECOND_NS - 1 : 0),
				       boot_time_ns(boot));
	at.mono_ns = corrected_mono_ns(report, &at, logged->kill.victim.pid);
	at.time_ns = plus_u64(boot_time_ns(boot), at.mono_ns);
	return at;
}

static void enrich(struct kill *twin, const struct kill *logged)
{
	twin->forced = twin->forced || logged->forced;
	twin->constraint = twin->constraint ?: logged->constraint;
	twin->victim.cgroup = twin->victim.cgroup ?: logged->victim.cgroup;
	twin->limit_bytes = twin->limit_bytes ?: logged->limit_bytes;
	twin->size_bytes = twin->size_bytes ?: logged->size_bytes;
	twin->total_vm_bytes = twin->total_vm_bytes ?: logged->total_vm_bytes;
}

static void merge_event(struct merge *merge, const struct logged_kill *first, size_t count)
{
	struct report *report = merge->report;
	name_id node = stated_node(merge, first);
	const struct kill *known = NULL;
	struct kill event = first->kill;

	for (size_t i = 0; i < count && !known; i++)
		known = find_twin(merge, &first[i], node);
	if (known) {
		event = *known;
		node = report_node(report, &known->at);
	} else {
		event.at = find_place(merge, first, node);
		collect_time(report, event.at.time_ns);
	}
	for (const struct logged_kill *logged = first; logged < first + count; logged++) {
		struct kill *twin = known ? find_twin(merge, logged, node) : NULL;

		if (twin) {
			enrich(twin, &logged->kill);
			continue;
		}
		event.victim = logged->kill.victim;
		event.size_bytes = logged->kill.size_bytes;
		event.total_vm_bytes = logged->kill.total_vm_bytes;
		ARRAY_ADD(report->kills, event);
	}
	index_new_kills(merge);
}

static void find_anchors(struct merge *merge)
{
	const struct report *report = merge->report;

	for (size_t i = 0; i < report->logged_kills.count; i++) {
		const struct logged_kill *logged = &report->logged_kills.items[i];
		const struct kill *twin =
			logged->host ? NULL : find_twin(merge, logged, stated_node(merge, logged));

		if (twin)
			merge->anchors[logged->file_name] =
				(struct anchor){ report_node(report, &twin->at), twin->at.boot,
						 logged->boot_number };
	}
}

/* Logs that name their host go first, so that a kill in two logs gets the better name. */
static int order_logged(const void *first, const void *second)
{
	const struct logged_kill *a = first, *b = second;

	return ORDER(!a->host, !b->host) ?: ORDER(a->kill.oom_id, b->kill.oom_id)
					 ?: ORDER(a->kill.sequence, b->kill.sequence);
}

static void learn_agents(struct merge *merge)
{
	const struct report *report = merge->report;
	bool has_many = false;

	merge->agent_boots = report->boots.count;
	for (size_t i = 0; i < report->boots.count; i++) {
		learn_node(merge, report->boots.items[i].node);
		has_many = has_many || report->boots.items[i].node != report->boots.items[0].node;
	}
	if (report->boots.count && !has_many)
		merge->only_node = report->boots.items[0].node;
	index_new_kills(merge);
}

void kernel_merge(struct report *report)
{
	const struct logged_kill *logged = report->logged_kills.items;
	size_t count = report->logged_kills.count;
	struct merge merge = { .report = report };

	if (!count)
		return;
	merge.anchors = memory_zeroed(names_count(&report->names), sizeof(*merge.anchors));
	merge.latest_with_pid = memory_zeroed(PID_BUCKETS, sizeof(*merge.latest_with_pid));
	learn_agents(&merge);
	find_anchors(&merge);
	ARRAY_SORT(report->logged_kills, order_logged);
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && logged[end].kill.oom_id == logged[first].kill.oom_id)
			end++;
		merge_event(&merge, &logged[first], end - first);
	}
	names_free(&merge.aliases);
	free(merge.nodes.items);
	free(merge.anchors);
	free(merge.latest_with_pid);
	free(merge.previous_with_pid.items);
}
