// SPDX-License-Identifier: BSD-2-Clause
#include <getopt.h>
#include <stdlib.h>
#include <strings.h>

#include "cli/command.h"
#include "config/quantity.h"
#include "top/stream.h"
#include "top/terminal.h"

#define LEAST_INTERVAL_NS (100 * MILLISECOND_NS)
#define MOST_INTERVAL_NS (3600 * SECOND_NS)

static struct screen screen;

static int show(const char *typed_domain, uint64_t interval_ns)
{
	char buffer[LIVE_PROBLEM_BYTES];
	struct text problem = text_in(buffer, sizeof(buffer));
	struct stream_canvas stream = stream_canvas_on(stdout);

	if (screen_refresh(&screen) && typed_domain) {
		const struct live_domain *domain =
			live_find_domain(&screen.live, typed_domain, &problem);

		if (!domain)
			return command_fail("%s", buffer);
		screen.chosen_id = domain->handle.id;
		screen_refresh(&screen);
	}
	if (*screen.problem)
		return command_fail("%s", screen.problem);
	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO)) {
		screen_draw(&screen, &stream.canvas);
	} else if (!terminal_run(&screen, interval_ns)) {
		screen_draw(&screen, &stream.canvas);
		fflush(stdout);
		return command_fail("cannot redraw a terminal of the type '%s'; try TERM=xterm",
				    NAME_TEXT(getenv("TERM") ?: ""));
	}
	return EXIT_SUCCESS;
}

static int take_interval(const char *typed, uint64_t *interval_ns)
{
	char buffer[1024];
	struct text problem = text_in(buffer, sizeof(buffer));

	if (quantity_parse_duration(typed, interval_ns, &problem))
		return command_misused("--interval: %s", buffer);
	if (*interval_ns < LEAST_INTERVAL_NS || *interval_ns > MOST_INTERVAL_NS)
		return command_misused("--interval: give 100 ms to 1 h");
	return 0;
}

static int take_order(const char *typed)
{
	for (screen.order = 0; screen.order < ORDER_COUNT; screen.order++)
		if (!strcasecmp(typed, order_names[screen.order]))
			return 0;
	return command_misused("--sort takes kill, size, growth, faults or age");
}

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "interval", required_argument, NULL, 'd' },
		{ "sort", required_argument, NULL, 's' },
		{ "pin", required_argument, NULL, 'p' },
		{ 0 },
	};
	uint64_t interval_ns = SECOND_NS;
	int status = 0;

	screen.live.pin_path = DEFAULT_PIN_PATH;
	for (int option;
	     !status && (option = getopt_long(argc, argv, "d:", options, NULL)) != -1;) {
		if (option == 'd')
			status = take_interval(optarg, &interval_ns);
		else if (option == 's')
			status = take_order(optarg);
		else if (option == 'p')
			screen.live.pin_path = optarg;
		else
			status = command_bad_option();
	}
	if (!status && argc - optind > 1)
		status = command_misused("give at most one domain");
	return status ?: show(argv[optind], interval_ns);
}

COMMAND(.name = "top", .summary = "Watch the domains, their jobs and the latest decisions",
	.help = "Usage: oomward top [OPTION]... [DOMAIN]\n"
		"Shows each domain against its limit, the jobs of DOMAIN or of the fullest one, and the\n"
		"latest events. Into a pipe it prints once. It needs root and a running agent.\n\n"
		"  -d, --interval TIME  between updates (default 1s)\n"
		"  --sort ORDER         kill (default), size, growth, faults or age\n"
		"  --pin DIR            the agent's pins (default " DEFAULT_PIN_PATH ")\n\n"
		"Up and Down choose, Tab switches between domains and jobs, Enter explains a job, Esc\n"
		"goes back, s sorts and q quits.\n",
	.run = run);
