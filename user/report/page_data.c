// SPDX-License-Identifier: BSD-2-Clause
/*
 * What the page draws; web/data.js reads it. Long lists are rows of numbers: names are places in
 * `names`, sizes are KiB, and times are microseconds from `origin_ms`.
 */
#include "policy/workload.h"
#include "report/stream.h"
#include "report/what_if.h"

/* So that the page opens quickly, only each node's latest incidents keep their details. */
#define MAX_DETAILED_INCIDENTS 4000
#define MAX_SAMPLE_VALUES 1500000
#define MAX_WARNINGS 20000
#define MAX_LISTED_KILLS 20

/* Warnings are kept from this long before a node's first detailed incident. */
#define WARNING_LEAD_NS (120 * SECOND_NS)

struct page {
	struct stream stream;
	const struct report *report;
	struct names names; /* only those that the page uses */
	struct groups nodes;
	uint64_t origin_ns;
	uint64_t *detailed_from_ns; /* by node name */
	size_t quota;               /* of detailed incidents, for each node */
};

static struct text *text_of(struct page *page)
{
	return stream_text(&page->stream);
}

static void add_number(struct page *page, uint64_t value)
{
	json_add_unsigned(text_of(page), NULL, value);
}

static void add_name(struct page *page, name_id name)
{
	add_number(page, names_add(&page->names, report_name(page->report, name)));
}

static void add_microseconds(struct page *page, bool is_known, uint64_t ns)
{
	if (is_known)
		add_number(page, ns / MICROSECOND_NS);
	else
		json_add_null(text_of(page), NULL);
}

static void begin_row(struct page *page, const struct place *at)
{
	json_begin_array(text_of(page), NULL);
	add_microseconds(page, at->time_ns, minus_u64(at->time_ns, page->origin_ns));
	add_name(page, report_node(page->report, at));
	add_name(page, at->domain);
}

static bool is_detailed(const struct page *page, const struct place *at, uint64_t margin_ns)
{
	return plus_u64(at->time_ns, margin_ns) >=
	       page->detailed_from_ns[report_node(page->report, at)];
}

static bool shows_sample(const struct page *page, const struct sample *sample)
{
	return is_detailed(page, &sample->at,
			   minus_u64(sample->written_ns, sample->at.time_ns) + SECOND_NS);
}

static size_t apply_quota(struct page *page)
{
	const struct report *report = page->report;
	size_t values = 0;

	for (size_t i = 0; i < page->nodes.list.count; i++) {
		const struct group *node = &page->nodes.list.items[i];

		if (node->count > page->quota) {
			const struct place *at = node->incidents[node->count - page->quota]->at;

			page->detailed_from_ns[report_node(report, at)] = at->time_ns;
		}
	}
	for (size_t i = 0; i < report->samples.count; i++)
		if (shows_sample(page, &report->samples.items[i]))
			values += 5 + 3 * report->samples.items[i].job_count;
	return values;
}

static size_t count_detailed(const struct page *page)
{
	size_t count = 0;

	for (size_t i = 0; i < page->nodes.list.count; i++)
		count += min_u64(page->nodes.list.items[i].count, page->quota);
	return count;
}

static void choose_details(struct page *page)
{
	page->quota = MAX_DETAILED_INCIDENTS;
	while (page->quota > 1 && count_detailed(page) > MAX_DETAILED_INCIDENTS)
		page->quota = page->quota * 3 / 4;
	while (apply_quota(page) > MAX_SAMPLE_VALUES && page->quota > 1)
		page->quota /= 2;
}

static void add_groups(struct page *page, const char *key, const struct groups *groups)
{
	json_begin_array(text_of(page), key);
	for (size_t i = 0; i < groups->list.count; i++) {
		struct statistics statistics = statistics_of(&groups->list.items[i]);

		json_begin_object(text_of(page), NULL);
		json_add_string(text_of(page), "name", groups->list.items[i].name);
		stream_add_statistics(&page->stream, &statistics);
		json_end_object(text_of(page));
	}
	json_end_array(text_of(page));
}

static void add_pair(struct page *page, name_id node, name_id group)
{
	json_begin_array(text_of(page), NULL);
	add_name(page, node);
	add_name(page, group);
	json_end_array(text_of(page));
}

static void add_memberships(struct page *page)
{
	const struct report *report = page->report;

	json_begin_array(text_of(page), "node_sites");
	for (size_t i = 0; i < report->boots.count; i++)
		if (report->boots.items[i].site)
			add_pair(page, report->boots.items[i].node, report->boots.items[i].site);
	json_end_array(text_of(page));
	json_begin_array(text_of(page), "node_groups");
	for (size_t i = 0; i < report->memberships.count; i++)
		add_pair(page, report->memberships.items[i].node,
			 report->memberships.items[i].group);
	json_end_array(text_of(page));
}

static void add_terms(struct text *text, const struct job *job, const struct decision *decision)
{
	struct rank_context context = decision_rank_context(decision);
	struct badness_terms terms = rank_terms(job, &context);

	json_begin_object(text, "terms");
	for (size_t i = 0; decision->policy && i < terms.count; i++)
		json_add_real(text, terms.terms[i].name, terms.terms[i].factor);
	json_end_object(text);
}

static void add_identity(struct page *page, const struct victim *victim, uint64_t size_bytes)
{
	const char *cgroup = report_name(page->report, victim->cgroup);
	struct text *text = text_of(page);

	json_add_unsigned(text, "pid", victim->pid);
	json_add_string(text, "comm", report_name(page->report, victim->comm));
	json_add_unsigned(text, "cgroup", names_add(&page->names, cgroup));
	json_add_unsigned(text, "workload", names_add(&page->names, WORKLOAD_LABEL(cgroup)));
	json_add_unsigned(text, "size", size_bytes / KIB);
}

static void add_candidate(struct page *page, const struct candidate *candidate,
			  const struct decision *decision)
{
	const struct job *job = &candidate->job;
	struct text *text = text_of(page);

	json_begin_object(text, NULL);
	add_identity(page, &(struct victim){ job->pid, candidate->comm, candidate->cgroup },
		     job->freed_bytes);
	json_add_unsigned(text, "growth", job->growth_bytes / KIB);
	json_add_unsigned(text, "age_ms", job->age_ms);
	json_add_real(text, "badness", job->badness);
	if (job->shield) {
		json_add_string(text, "shield", shield_names[job->shield]);
		json_add_string(text, "tier", tier_names[shield_tier(job->shield)]);
	}
	add_terms(text, job, decision);
	json_end_object(text);
}

static void add_details(struct page *page, const struct incident *incident)
{
	const struct report *report = page->report;
	const struct decision *decision = incident->decision;

	json_begin_object(text_of(page), NULL);
	json_add_unsigned(text_of(page), "uptime_ms", incident->at->mono_ns / MILLISECOND_NS);
	if (decision) {
		json_add_string(text_of(page), "policy", policy_names[decision->policy] ?: "");
		json_add_string(text_of(page), "reason", report_name(report, decision->reason));
		json_add_unsigned(text_of(page), "reaction_us", decision->reaction_us);
		json_add_unsigned(text_of(page), "co_runners", decision->co_runners);
		json_add_bool(text_of(page), "same_victim", incident->same_victim);
	}
	json_begin_array(text_of(page), "jobs");
	for (uint32_t i = 0; decision && i < decision->candidate_count; i++)
		add_candidate(page, &report->candidates.items[decision->first_candidate + i],
			      decision);
	json_end_array(text_of(page));
	json_begin_array(text_of(page), "kills");
	for (size_t i = 0; i < incident->kill_count && i < MAX_LISTED_KILLS; i++) {
		json_begin_object(text_of(page), NULL);
		add_identity(page, &incident->kills[i].victim, incident->kills[i].size_bytes);
		json_end_object(text_of(page));
	}
	json_end_array(text_of(page));
	json_end_object(text_of(page));
}

static void add_incident(struct page *page, const struct incident *incident)
{
	const struct decision *decision = incident->decision;
	const struct victim *victim = decision ? &decision->victim : &incident->kills->victim;
	const struct warning *warning = incident->warning;
	uint64_t mono_ns = incident->at->mono_ns;

	if (!victim->pid && incident->kills)
		victim = &incident->kills->victim;
	begin_row(page, incident->at);
	add_number(page, incident->outcome);
	add_name(page, incident->trigger);
	add_number(page, victim->pid);
	add_name(page, victim->comm);
	add_number(page, (decision ? decision->limit_bytes : incident->kills->limit_bytes) / KIB);
	add_number(page, decision ? decision->unreclaimable_bytes / KIB : 0);
	add_microseconds(page, warning, warning ? mono_ns - warning->at.mono_ns : 0);
	add_microseconds(page, incident->kills,
			 incident->kills ? incident->kills->at.mono_ns - mono_ns : 0);
	add_number(page, incident->kill_count);
	add_number(page, incident->loop_start && !incident->loop_size ? 0 : incident->loop_size ?: 1);
	if (is_detailed(page, incident->at, 0))
		add_details(page, incident);
	json_end_array(text_of(page));
}

/* Of very many, only those that a decision or a kill followed. */
static void add_warnings(struct page *page)
{
	const struct warning *warnings = page->report->warnings.items;
	size_t count = page->report->warnings.count;

	json_begin_array(text_of(page), "warnings");
	for (size_t i = 0; i < count; i++) {
		const struct warning *warning = &warnings[i];
		bool has_sequel = i + 1 < count && warnings[i + 1].is_sequel;

		if (warning->is_sequel || (count > MAX_WARNINGS && !has_sequel) ||
		    !is_detailed(page, &warning->at, WARNING_LEAD_NS))
			continue;
		begin_row(page, &warning->at);
		add_number(page, warning->limit_bytes / KIB);
		add_number(page, warning->unreclaimable_bytes / KIB);
		json_end_array(text_of(page));
	}
	json_end_array(text_of(page));
}

static void add_sample(struct page *page, const struct sample *sample)
{
	begin_row(page, &sample->at);
	add_number(page, sample->limit_bytes / KIB);
	add_number(page, sample->unreclaimable_bytes / KIB);
	for (uint32_t i = 0; i < sample->job_count; i++) {
		const struct sample_job *job =
			&page->report->sample_jobs.items[sample->first_job + i];

		add_number(page, job->pid);
		add_name(page, job->comm);
		add_number(page, job->freed_bytes / KIB);
	}
	json_end_array(text_of(page));
}

static void add_timeline(struct page *page)
{
	const struct report *report = page->report;

	json_add_unsigned(text_of(page), "origin_ms", page->origin_ns / MILLISECOND_NS);
	json_add_unsigned(text_of(page), "end",
			  minus_u64(report->last_time_ns, page->origin_ns) / MICROSECOND_NS);
	json_begin_array(text_of(page), "incidents");
	for (size_t i = 0; i < report->incidents.count; i++)
		add_incident(page, &report->incidents.items[i]);
	json_end_array(text_of(page));
	add_warnings(page);
	json_begin_array(text_of(page), "samples");
	for (size_t i = 0; i < report->samples.count; i++)
		if (shows_sample(page, &report->samples.items[i]))
			add_sample(page, &report->samples.items[i]);
	json_end_array(text_of(page));
}

static void add_vocabulary(struct page *page)
{
	json_begin_array(text_of(page), "outcomes");
	for (size_t i = 0; i < OUTCOME_COUNT; i++)
		json_add_string(text_of(page), NULL, outcome_names[i]);
	json_end_array(text_of(page));
	json_begin_array(text_of(page), "names");
	for (name_id id = 0; id < names_count(&page->names); id++)
		json_add_string(text_of(page), NULL, names_text(&page->names, id));
	json_end_array(text_of(page));
}

void report_write_page_data(const struct report *report, FILE *out)
{
	struct statistics all = statistics_of_all(report);
	struct groups sites = groups_by(report, BY_SITE);
	struct page page = {
		.stream = stream_open(report, out),
		.report = report,
		.nodes = groups_by(report, BY_NODE),
		.origin_ns = report->first_time_ns - report->first_time_ns % MILLISECOND_NS,
		.detailed_from_ns = memory_zeroed(names_count(&report->names), sizeof(uint64_t)),
	};

	choose_details(&page);
	json_begin_object(text_of(&page), NULL);
	stream_add_statistics(&page.stream, &all);
	stream_add_summary(&page.stream, &all);
	add_groups(&page, "sites", &sites);
	add_groups(&page, "nodes", &page.nodes);
	add_memberships(&page);
	add_timeline(&page);
	add_vocabulary(&page);
	json_end_object(text_of(&page));

	stream_close(&page.stream);
	groups_free(&sites);
	groups_free(&page.nodes);
	names_free(&page.names);
	free(page.detailed_from_ns);
}
