// SPDX-License-Identifier: BSD-2-Clause
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "report/table.h"
#include "report/verdict.h"
#include "report/what_if.h"
#include "schema/names.h"

#define SHORT_LIST_ROWS 10
#define NAMED_VICTIMS 5

struct printer {
	const struct report *report;
	FILE *out;
	size_t most_rows;
};

struct row {
	const char *name;
	size_t position;
	struct statistics statistics;
};

static const char *const outcome_words[OUTCOME_COUNT] = {
	[OUTCOME_KILLED] = "killed",
	[OUTCOME_ANTICIPATED] = "anticipated",
	[OUTCOME_MISTERMINATED] = "misterminated",
	[OUTCOME_PENDING] = "pending",
	[OUTCOME_DEFERRED] = "deferred",
	[OUTCOME_NO_VICTIM] = "no victim",
	[OUTCOME_UNFORESEEN] = "missed",
	[OUTCOME_LOST_RACE] = "lost race",
	[OUTCOME_UNWATCHED] = "kernel kill",
	[OUTCOME_FORCED] = "SysRq",
};

static void add_count(struct table *table, uint64_t count)
{
	table_addf(table, "%" PRIu64, count);
}

static void add_percent(struct table *table, double percent)
{
	if (isnan(percent))
		table_addf(table, "-");
	else
		table_addf(table, "%.1f%%", percent);
}

static void print_heading(const struct printer *printer)
{
	const struct report *report = printer->report;

	fprintf(printer->out, "%s, %s", COUNTED(report_node_count(report), "node"),
		COUNTED(report->records, "record"));
	if (report->kernel_lines)
		fprintf(printer->out, ", %s", COUNTED(report->kernel_lines, "kernel log line"));
	if (report->first_time_ns)
		fprintf(printer->out, ", from %.19sZ to %.19sZ", TIME_TEXT(report->first_time_ns),
			TIME_TEXT(report->last_time_ns));
	fputc('\n', printer->out);
}

static void add_figure(struct table *table, const char *name, uint64_t count, const char *meaning)
{
	table_addf(table, "%s", name);
	add_count(table, count);
	table_addf(table, "%s", meaning);
}

static void add_ratio(struct table *table, const char *name, double percent, const char *meaning)
{
	table_addf(table, "%s", name);
	add_percent(table, percent);
	table_addf(table, "%s", meaning);
}

static void add_spread(struct table *table, const char *name, const struct spread *spread,
		       uint64_t unit_ns)
{
	if (!spread->count)
		return;
	table_addf(table, "%s", name);
	table_addf(table, "%s", DURATION_TEXT(spread->p50 * unit_ns));
	table_addf(table, "median; least %s, p90 %s, p99 %s", DURATION_TEXT(spread->min * unit_ns),
		   DURATION_TEXT(spread->p90 * unit_ns), DURATION_TEXT(spread->p99 * unit_ns));
}

static void add_agent_figures(struct table *table, const struct printer *printer,
			      const struct statistics *all)
{
	char followed[80];

	snprintf(followed, sizeof(followed), "in dry-run, and the kernel killed within %s",
		 DURATION_TEXT(printer->report->options.window_ns));
	add_figure(table, "Missed", all->missed, "of those events, neither foreseen nor deferred");
	add_figure(table, "  lost races", all->outcomes[OUTCOME_LOST_RACE], "while enforcing");
	add_figure(table, "Preemptions", all->preemptions, "decisions to kill");
	add_figure(table, "  killed", all->outcomes[OUTCOME_KILLED], "while enforcing");
	add_figure(table, "  anticipated", all->outcomes[OUTCOME_ANTICIPATED], followed);
	add_figure(table, "  misterminated", all->outcomes[OUTCOME_MISTERMINATED],
		   "in dry-run, and it did not");
	add_figure(table, "  pending", all->outcomes[OUTCOME_PENDING],
		   "in dry-run, too late to tell");
	if (all->preemptions > all->outcomes[OUTCOME_KILLED] || all->outcomes[OUTCOME_UNFORESEEN]) {
		add_figure(table, "Saved co-runners", all->saved_co_runners,
			   "jobs beside the anticipated victims");
		add_figure(table, "  really killed", all->co_runners_killed, "by the kernel");
		add_ratio(table, "Saved jobs", all->saved_jobs_percent,
			  "of saved and misterminated");
		add_ratio(table, "Precision", 100 * all->precision,
			  "of judged decisions were right");
		add_ratio(table, "Recall", 100 * all->recall, "of events in dry-run were foreseen");
		add_ratio(table, "Victim agreement", 100 * all->victim_agreement,
			  "the kernel chose the same job");
	}
	add_spread(table, "Lead from decision", &all->decision_lead_ns, 1);
	add_spread(table, "Lead from warning", &all->warning_lead_ns, 1);
	add_spread(table, "Reaction", &all->reaction_us, MICROSECOND_NS);
}

static void print_totals(const struct printer *printer, const struct statistics *all)
{
	struct table table = { .alignment = "lrl" };
	char victims[80];

	snprintf(victims, sizeof(victims), "killed %s", COUNTED(all->kernel_kills, "process"));
	add_figure(&table, "Kernel OOM events", all->kernel_events, victims);
	if (printer->report->records)
		add_agent_figures(&table, printer, all);
	fputc('\n', printer->out);
	table_print(&table, printer->out);
}

static void print_sites(const struct printer *printer)
{
	struct groups sites = groups_by(printer->report, BY_SITE);
	struct table table = { .alignment = "lrrrrr" };

	table_add_headings(&table, "||Anticipated|Saved|Misterminated|Saved");
	table_add_headings(&table, "Site|Preemptions|terminations|co-executors|jobs|jobs");
	for (size_t i = 0; i < sites.list.count; i++) {
		struct statistics site = statistics_of(&sites.list.items[i]);

		table_add_name(&table, sites.list.items[i].name);
		add_count(&table, site.preemptions);
		add_count(&table, site.outcomes[OUTCOME_ANTICIPATED]);
		add_count(&table, site.saved_co_runners);
		add_count(&table, site.outcomes[OUTCOME_MISTERMINATED]);
		add_percent(&table, site.saved_jobs_percent);
	}
	fputs("\nBy site\n", printer->out);
	table_print(&table, printer->out);
	groups_free(&sites);
}

static uint64_t activity(const struct statistics *statistics)
{
	return statistics->preemptions + statistics->kernel_events;
}

static int order_rows(const void *first, const void *second)
{
	const struct row *a = first, *b = second;

	return ORDER(activity(&b->statistics), activity(&a->statistics))
		       ?: ORDER(a->position, b->position);
}

static void add_row(struct table *table, const struct row *row, bool has_agent)
{
	const struct statistics *statistics = &row->statistics;

	table_add_name(table, row->name);
	add_count(table, statistics->kernel_events);
	if (!has_agent) {
		add_count(table, statistics->kernel_kills);
		return;
	}
	add_count(table, statistics->missed);
	add_count(table, statistics->preemptions);
	add_count(table, statistics->outcomes[OUTCOME_ANTICIPATED]);
	add_percent(table, 100 * statistics->precision);
	add_percent(table, 100 * statistics->recall);
}

static void print_rest(const struct printer *printer, size_t rows)
{
	if (rows > printer->most_rows)
		fprintf(printer->out, "  and %zu more; --all lists them\n",
			rows - printer->most_rows);
}

static void print_dimension(const struct printer *printer, enum dimension dimension)
{
	struct groups groups = groups_by(printer->report, dimension);
	bool has_agent = printer->report->records;
	struct table table = { .alignment = has_agent ? "lrrrrrr" : "lrr" };
	ARRAY(struct row) rows = { 0 };

	for (size_t i = 0; i < groups.list.count; i++)
		if (groups.list.items[i].count)
			ARRAY_ADD(rows, (struct row){ groups.list.items[i].name, i,
						      statistics_of(&groups.list.items[i]) });
	ARRAY_SORT(rows, order_rows);
	table_add_headings(&table, has_agent
					   ? "|OOMs|Missed|Preemptions|Anticipated|Precision|Recall"
					   : "|OOMs|Processes");
	for (size_t i = 0; i < rows.count && i < printer->most_rows; i++)
		add_row(&table, &rows.items[i], has_agent);
	fprintf(printer->out, "\nBy %s\n", dimension_names[dimension]);
	table_print(&table, printer->out);
	print_rest(printer, rows.count);
	free(rows.items);
	groups_free(&groups);
}

static void add_place(struct table *table, const struct report *report, const struct place *at)
{
	const char *time = TIME_TEXT(at->time_ns);

	if (at->time_ns)
		table_addf(table, "%.10s %.8s", time, time + 11);
	else if (at->mono_ns)
		table_addf(table, "%.3f s from boot", (double)at->mono_ns / SECOND_NS);
	else
		table_addf(table, "-");
	table_add_name(table, report_name(report, report_node(report, at)));
	table_add_name(table, at->domain ? report_name(report, at->domain) : "(unknown)");
}

static void add_victim(struct text *text, const struct report *report, const struct victim *victim)
{
	text_addf(text, "%s (%" PRIu32 ")", NAME_TEXT(report_name(report, victim->comm)),
		  victim->pid);
}

static void add_victims(struct text *text, const struct report *report,
			const struct incident *incident)
{
	const struct decision *decision = incident->decision;

	if (decision && decision->victim.pid)
		add_victim(text, report, &decision->victim);
	else if (decision && !incident->kill_count)
		text_add(text, NAME_TEXT(report_name(report, decision->reason)));
	if (incident->loop_size)
		text_addf(text, ", in a loop of %" PRIu32, incident->loop_size);
	if (text->length && incident->kill_count)
		text_add(text, "; kernel: ");
	for (size_t i = 0; i < incident->kill_count && i < NAMED_VICTIMS; i++) {
		text_add(text, i ? ", " : "");
		add_victim(text, report, &incident->kills[i].victim);
	}
	if (incident->kill_count > NAMED_VICTIMS)
		text_addf(text, " and %zu more", incident->kill_count - NAMED_VICTIMS);
}

/* A respawn loop takes one row, that of its last decision. */
static void print_incidents(const struct printer *printer)
{
	const struct report *report = printer->report;
	struct table table = { .alignment = "lllll" };
	size_t rows = 0;

	table_add_headings(&table, "Time (UTC)|Node|Domain|Outcome|Victim");
	for (size_t i = report->incidents.count; i--;) {
		const struct incident *incident = &report->incidents.items[i];
		char buffer[8192];
		struct text victims = text_in(buffer, sizeof(buffer));

		if ((incident->loop_start && !incident->loop_size) || ++rows > printer->most_rows)
			continue;
		add_place(&table, report, incident->at);
		table_addf(&table, "%s", outcome_words[incident->outcome]);
		add_victims(&victims, report, incident);
		table_addf(&table, "%s", buffer);
	}
	fputs("\nLatest incidents\n", printer->out);
	table_print(&table, printer->out);
	print_rest(printer, rows);
}

static void add_victim_cell(struct table *table, const struct report *report,
			    const struct victim *victim)
{
	char buffer[1100];
	struct text text = text_in(buffer, sizeof(buffer));

	add_victim(&text, report, victim);
	table_addf(table, "%s", buffer);
}

static void print_what_if(const struct printer *printer)
{
	const struct report *report = printer->report;
	struct what_if result = what_if_run(report);
	struct table table = { .alignment = "lllll" };

	fprintf(printer->out, "\nWhat if\n  %zu of %s would differ.\n", result.changes.count,
		COUNTED(result.compared, "decision"));
	if (result.without_facts)
		fprintf(printer->out, "  Too little is recorded to rank %zu more.\n",
			result.without_facts);
	if (result.changes.count)
		table_add_headings(&table, "Time (UTC)|Node|Domain|Victim|Instead");
	for (size_t i = 0; i < result.changes.count && i < printer->most_rows; i++) {
		const struct change *change = &result.changes.items[result.changes.count - 1 - i];

		add_place(&table, report, change->incident->at);
		add_victim_cell(&table, report, &change->incident->decision->victim);
		if (change->victim)
			add_victim_cell(&table, report,
					&(struct victim){ change->victim->job.pid,
							  change->victim->comm, 0 });
		else
			table_addf(&table, "none of those recorded");
	}
	table_print(&table, printer->out);
	print_rest(printer, result.changes.count);
	free(result.changes.items);
}

static void print_verdict(const struct printer *printer, const struct statistics *all)
{
	char buffer[VERDICT_BYTES];
	struct text verdict = text_in(buffer, sizeof(buffer));
	char *rest;

	verdict_add(&verdict, printer->report, all);
	fputs("\nVerdict\n", printer->out);
	for (char *line = strtok_r(buffer, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
		fprintf(printer->out, "  %s\n", line);
}

void report_write_table(const struct report *report, bool every_row, FILE *out)
{
	struct printer printer = { report, out, every_row ? SIZE_MAX : SHORT_LIST_ROWS };
	struct statistics all = statistics_of_all(report);

	print_heading(&printer);
	if (report->incidents.count) {
		print_totals(&printer, &all);
		if (report->records) {
			print_sites(&printer);
			print_dimension(&printer, BY_TRIGGER);
		}
		print_dimension(&printer, BY_NODE);
		print_dimension(&printer, BY_DOMAIN);
		print_incidents(&printer);
	}
	if (what_if_is_asked(report))
		print_what_if(&printer);
	print_verdict(&printer, &all);
}
