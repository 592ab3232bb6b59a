// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "schema/names.h"
#include "schema/objects.h"
#include "top/stream.h"
#include "top/tables.h"

#define SHOWN_JOBS 5
/* A job or a domain, with every byte of its names escaped. */
#define JSON_PIECE_BYTES (32 * KIB)

static struct live live;
static struct live_ranking ranking;

static void draw_ranking(struct canvas *canvas, const struct live_domain *domain, size_t max_jobs)
{
	const struct decision *decision = &ranking.decision;

	canvas_end_line(canvas);
	draw_ranking_title(canvas, domain, &ranking, ORDER_KILL);
	draw_job_heading(canvas);
	for (size_t i = 0; i < min_u64(decision->job_count, max_jobs); i++)
		draw_job(canvas, &ranking, &decision->jobs[i]);
	if (decision->job_count > max_jobs) {
		canvas_add(canvas, INK_FAINT, "    and %zu more", decision->job_count - max_jobs);
		canvas_end_line(canvas);
	}
}

/* Here and below, a cgroup that has gone since it was listed is no error. */
static int print_tables(size_t max_jobs)
{
	struct stream_canvas stream = stream_canvas_on(stdout);
	struct canvas *canvas = &stream.canvas;

	draw_agent(canvas, &live);
	canvas_end_line(canvas);
	draw_domain_heading(canvas, live.domain_count, live.domain_count);
	for (size_t i = 0; i < live.domain_count; i++)
		draw_domain(canvas, &live, &live.domains[i]);
	for (size_t i = 0; i < live.domain_count; i++) {
		int error = live_rank(&live, &live.domains[i], 0, &ranking);

		if (error && error != -ENOENT)
			return error;
		if (!error && ranking.decision.job_count)
			draw_ranking(canvas, &live.domains[i], max_jobs);
	}
	return 0;
}

/* The last character stays, since the writer looks at it to place its commas. */
static void flush(struct text *text)
{
	char last = text->chars[text->length - 1];

	fwrite(text->chars, 1, text->length - 1, stdout);
	*text = text_in(text->chars, text->capacity);
	text_append(text, &last, 1);
}

static void add_agent(struct text *text)
{
	const struct settings *settings = &live.settings;
	uint64_t mono_ns = clock_mono_ns();

	json_add_unsigned(text, "v", LOG_VERSION);
	json_add_string(text, "time", TIME_TEXT(real_ns_at(mono_ns)));
	json_add_unsigned(text, "mono_ns", mono_ns);
	json_add_string(text, "node", settings_string(settings, settings->node, 0) ?: "");
	if (settings->site.count)
		json_add_string(text, "site", settings_string(settings, settings->site, 0));
	json_add_unsigned(text, "agent_pid", live.controls.agent_pid);
	json_add_bool(text, "dry_run", settings->dry_run);
	json_add_degraded(text, live.controls.degraded);
	json_add_signed(text, "tasks", live.controls.task_count);
	json_add_unsigned(text, "holds", live.controls.holds);
	json_add_unsigned(text, "held_ns", live.controls.held_ns);
	json_add_unsigned(text, "hold_timeouts", live.controls.hold_timeouts);
	json_add_unsigned(text, "lost_events", live.controls.lost_messages);
}

static void add_domain(struct text *text, const struct live_domain *domain)
{
	static const char *const verdict_names[] = { [VERDICT_KILL] = "preempt",
						     [VERDICT_WAIT] = "wait",
						     [VERDICT_DEFER] = "defer",
						     [VERDICT_NO_VICTIM] = "no_victim" };
	const struct decision *decision = &ranking.decision;
	struct record_domain figures = domain->figures;

	figures.path = domain->path;
	json_begin_object(text, NULL);
	json_add_domain(text, &figures);
	json_add_string(text, "limit_source", bound_names[domain->bound]);
	if (domain->pressure.known) {
		json_add_real(text, "pressure_some_percent", domain->pressure.some_percent);
		json_add_real(text, "pressure_full_percent", domain->pressure.full_percent);
	}
	json_add_string(text, "policy", policy_names[decision->context.policy]);
	json_add_string(text, "verdict", verdict_names[decision->verdict]);
	json_begin_array(text, "jobs");
	for (const struct job *job = decision->jobs; job < decision->jobs + decision->job_count;
	     job++) {
		flush(text);
		json_add_job(text, NULL, job, SNAPSHOT_PATH(&ranking.snapshot, job->cgroup_index));
	}
	json_end_array(text);
	json_end_object(text);
	flush(text);
}

static int print_json(void)
{
	static char buffer[JSON_PIECE_BYTES];
	struct text text = text_in(buffer, sizeof(buffer));

	json_begin_object(&text, NULL);
	add_agent(&text);
	json_begin_array(&text, "domains");
	for (size_t i = 0; i < live.domain_count; i++) {
		int error = live_rank(&live, &live.domains[i], 0, &ranking);

		if (error && error != -ENOENT)
			return error;
		if (!error)
			add_domain(&text, &live.domains[i]);
	}
	json_end_array(&text);
	json_end_object(&text);
	puts(buffer);
	return 0;
}

static int show(const char *typed_domain, bool as_json)
{
	char buffer[LIVE_PROBLEM_BYTES];
	struct text problem = text_in(buffer, sizeof(buffer));
	int error;

	if (live_attach(&live, &problem))
		return command_fail("%s", buffer);
	error = live_measure_all(&live) ?: live_list_domains(&live);
	if (!error && typed_domain) {
		const struct live_domain *domain = live_find_domain(&live, typed_domain, &problem);

		if (!domain)
			return command_fail("%s", buffer);
		live.domains[0] = *domain;
		live.domain_count = 1;
	}
	if (!error)
		error = as_json ? print_json() : print_tables(typed_domain ? SIZE_MAX : SHOWN_JOBS);
	return error ? command_fail("%s", live_strerror(error)) : EXIT_SUCCESS;
}

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "pin", required_argument, NULL, 'p' },
		{ 0 },
	};
	bool as_json = false;

	live.pin_path = DEFAULT_PIN_PATH;
	for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
		if (option == 'j')
			as_json = true;
		else if (option == 'p')
			live.pin_path = optarg;
		else
			return command_bad_option();
	}
	if (argc - optind > 1)
		return command_misused("give at most one domain");
	return show(argv[optind], as_json);
}

COMMAND(.name = "status", .summary = "Show the domains and their jobs in kill order",
	.help = "Usage: oomward status [OPTION]... [DOMAIN]\n"
		"Shows how full each domain is, and the first five of its jobs in kill order. For one\n"
		"DOMAIN, a cgroup or / for the machine, it shows them all. It needs root and a running\n"
		"agent, and exits with 1 without them.\n\n"
		"  --json     print one JSON object, with all the jobs\n"
		"  --pin DIR  the agent's pins (default " DEFAULT_PIN_PATH ")\n",
	.run = run);
