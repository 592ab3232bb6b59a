// SPDX-License-Identifier: BSD-2-Clause
#include <inttypes.h>
#include <string.h>

#include "schema/names.h"
#include "serve/view.h"

/* As in Prometheus's conventions, a counter's name ends in _total and no other does. */
static void describe(FILE *out, const char *name, const char *help)
{
	fprintf(out, "# HELP oomward_%s %s\n# TYPE oomward_%s %s\n", name, help, name,
		strstr(name, "_total") ? "counter" : "gauge");
}

static void write_count(FILE *out, const char *name, uint64_t value, const char *help)
{
	describe(out, name, help);
	fprintf(out, "oomward_%s %" PRIu64 "\n", name, value);
}

static void write_seconds(FILE *out, const char *name, uint64_t ns, const char *help)
{
	describe(out, name, help);
	fprintf(out, "oomward_%s %.6f\n", name, (double)ns / SECOND_NS);
}

static void write_agent(FILE *out, const struct oomward_agent *agent)
{
	write_seconds(out, "agent_start_time_seconds", agent->start_real_ns,
		      "When the agent started, since 1970.");
	write_count(out, "dry_run", !!agent->dry_run, "1 if the agent only records its decisions.");
	write_count(out, "config_last_reload_successful", !agent->reload_failed,
		    "0 if the last reload was refused.");
	describe(out, "degraded", "1 if the agent runs without this feature.");
	for (unsigned int i = 0; i < DEGRADED_COUNT; i++)
		fprintf(out, "oomward_degraded{feature=\"%s\"} %u\n", degradation_names[i],
			agent->degraded >> i & 1);
}

static uint64_t event_total(const struct oomward_totals *totals, enum event event)
{
	uint64_t total = 0;

	for (size_t trigger = 0; trigger < TRIGGER_COUNT; trigger++)
		total += totals->events[event][trigger];
	return total;
}

/* Every series is there from the start, or increase() would miss the first decision. */
static void write_decisions(FILE *out, const struct oomward_totals *totals)
{
	static const enum event decisions[] = { EVENT_PREEMPT, EVENT_WOULD_PREEMPT, EVENT_DEFER,
						EVENT_NO_VICTIM };

	describe(out, "decisions_total", "Decisions, by the log's event and trigger.");
	for (size_t i = 0; i < COUNT_OF(decisions); i++)
		for (size_t trigger = TRIGGER_WALL; trigger < TRIGGER_COUNT; trigger++)
			fprintf(out,
				"oomward_decisions_total{event=\"%s\",trigger=\"%s\"} %" PRIu64
				"\n",
				event_names[decisions[i]], trigger_names[trigger],
				totals->events[decisions[i]][trigger]);
	write_count(out, "warnings_total", event_total(totals, EVENT_WARN),
		    "Warnings that a domain is filling.");
	write_count(out, "reliefs_total", event_total(totals, EVENT_RELIEVE),
		    "Jobs asked to give memory back.");
	write_count(out, "escalations_total", event_total(totals, EVENT_ESCALATE),
		    "Victims killed after SIGTERM had not ended them.");
	write_count(out, "kernel_ooms_total", totals->kernel_ooms,
		    "Times that the kernel's OOM killer acted; a group kill is one.");
	write_count(out, "kernel_kills_total", event_total(totals, EVENT_KERNEL_KILL),
		    "Processes that the kernel's OOM killer ended.");
	write_count(out, "lost_races_total", totals->lost_races,
		    "Times that the kernel acted ahead of an enforcing agent.");
}

static void write_reactions(FILE *out, const struct oomward_totals *totals)
{
	static const unsigned int bounds_us[] = OOMWARD_REACTION_BOUNDS_US;
	uint64_t count = 0;

	fputs("# HELP oomward_reaction_seconds From the wall to the signal.\n"
	      "# TYPE oomward_reaction_seconds histogram\n",
	      out);
	for (size_t i = 0; i < COUNT_OF(bounds_us); i++) {
		count += totals->reactions[i];
		fprintf(out, "oomward_reaction_seconds_bucket{le=\"%g\"} %" PRIu64 "\n",
			bounds_us[i] / 1e6, count);
	}
	count += totals->reactions[COUNT_OF(bounds_us)];
	fprintf(out,
		"oomward_reaction_seconds_bucket{le=\"+Inf\"} %" PRIu64 "\n"
		"oomward_reaction_seconds_sum %.6f\n"
		"oomward_reaction_seconds_count %" PRIu64 "\n",
		count, (double)totals->reaction_sum_us / 1e6, count);
}

static void write_holds_and_losses(FILE *out, const struct oomward_totals *totals)
{
	write_count(out, "holds_total", totals->holds, "Allocators held at the wall.");
	write_seconds(out, "hold_seconds_total", totals->held_ns, "Time that they were held.");
	write_count(out, "hold_timeouts_total", totals->hold_timeouts,
		    "Holds that ended before the agent had answered.");
	describe(out, "dropped_records_total", "Records lost, by the queue that was full.");
	fprintf(out,
		"oomward_dropped_records_total{queue=\"kernel\"} %" PRIu64 "\n"
		"oomward_dropped_records_total{queue=\"log\"} %" PRIu64 "\n",
		totals->lost_events, totals->dropped_records);
}

/*
 * Up to the end of the domain's label. A user can name one cgroup with a control character and
 * another with its escape, and two series with one label spoil the scrape. So an escaped path is
 * followed by its inode number, in a form that no path has.
 */
static void begin_series(FILE *out, const char *name, const struct host_domain *domain)
{
	char buffer[4 * CGROUP_PATH_BYTES + 32];
	struct text label = text_in(buffer, sizeof(buffer));

	text_add_name(&label, domain->path);
	if (strcmp(buffer, domain->path) != 0)
		text_addf(&label, "//%" PRIu64, domain->id);
	fprintf(out, "oomward_%s{domain=\"", name);
	for (const char *next = buffer; *next; next++) {
		if (*next == '"' || *next == '\\')
			putc_unlocked('\\', out);
		putc_unlocked(*next, out);
	}
	putc_unlocked('"', out);
}

static void write_sizes(FILE *out, const struct view *view)
{
	static const char *const families[][2] = {
		{ "domain_limit_bytes", "The domain's limit; for /, the machine's memory." },
		{ "domain_usage_bytes", "Memory in use, with page cache." },
		{ "domain_unreclaimable_bytes", "Memory in use that reclaim cannot drop." },
		{ "domain_headroom_bytes", "The limit less the unreclaimable memory." },
	};

	for (size_t family = 0; family < COUNT_OF(families); family++) {
		describe(out, families[family][0], families[family][1]);
		for (size_t i = 0; i < view->shown_count; i++) {
			const struct host_domain *domain = &view->domains[i];
			const uint64_t bytes[] = {
				domain->limit_bytes,
				domain->usage_bytes,
				domain->unreclaimable_bytes,
				minus_u64(domain->limit_bytes, domain->unreclaimable_bytes),
			};

			begin_series(out, families[family][0], domain);
			fprintf(out, "} %" PRIu64 "\n", bytes[family]);
		}
	}
}

static void write_pressure(FILE *out, const struct view *view)
{
	static const char name[] = "domain_pressure_seconds_total";

	describe(out, name, "Time in which some or all of the domain's tasks waited for memory.");
	for (size_t i = 0; i < view->shown_count; i++) {
		const struct host_domain *domain = &view->domains[i];

		if (!domain->pressure.known)
			continue;
		begin_series(out, name, domain);
		fprintf(out, ",kind=\"some\"} %.6f\n", (double)domain->pressure.some_us / 1e6);
		begin_series(out, name, domain);
		fprintf(out, ",kind=\"full\"} %.6f\n", (double)domain->pressure.full_us / 1e6);
	}
}

void view_write_metrics(const struct view *view, FILE *out)
{
	const struct oomward_status *status = &view->follower->status;

	describe(out, "build_info", "The version of oomward serve.");
	fputs("oomward_build_info{version=\"" OOMWARD_VERSION "\"} 1\n", out);
	write_count(out, "agent_up", status->is_running,
		    "1 if the agent is running and its recorder can be read.");
	if (!view->follower->error) {
		write_agent(out, &status->agent);
		write_decisions(out, &status->totals);
		write_reactions(out, &status->totals);
		write_holds_and_losses(out, &status->totals);
	}
	write_count(out, "domains", view->domain_count,
		    "The machine and the limited cgroups, also those without series of their own.");
	write_sizes(out, view);
	write_pressure(out, view);
}
