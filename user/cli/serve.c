// SPDX-License-Identifier: BSD-2-Clause
#include <getopt.h>
#include <netdb.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/capability.h>
#include <sys/prctl.h>
#include <sys/utsname.h>

#include "cli/command.h"
#include "config/quantity.h"
#include "serve/address.h"
#include "serve/server.h"

#define POLL_MS 500
#define MAX_HOST_PATTERNS 32
#define MAX_CGROUPS 10000

static const char help[] =
	"Usage: oomward serve [OPTION]...\n"
	"Serves Prometheus metrics at /metrics and the live page at /. It is read-only, and\n"
	"needs only to read the flight recorder, as the group oomward can.\n\n"
	"  --listen ADDRESS    PORT, IP[:PORT], or :PORT for all (default 127.0.0.1:" SERVE_DEFAULT_PORT
	")\n"
	"  --allow-host NAME   also answer to this name or wildcard; repeatable\n"
	"  --metrics-only      serve no page, and so no process names\n"
	"  --max-cgroups N     show the N fullest limited cgroups (default 100)\n"
	"  --recorder FILE     the recording (default " OOMWARD_RECORDER_PATH ")\n";

struct request {
	const char *listen;
	const char *host_patterns[MAX_HOST_PATTERNS + 3]; /* and two own names, and NULL */
	size_t host_pattern_count;
};

static volatile sig_atomic_t must_stop;

static void on_stop(int signal)
{
	must_stop = signal;
}

/* A scraper elsewhere may know this machine by its short or its full name. */
static void allow_own_names(struct request *request, const union address *address)
{
	static struct utsname system;
	static char full_name[NI_MAXHOST];
	struct addrinfo *found;

	uname(&system);
	request->host_patterns[request->host_pattern_count++] = system.nodename;
	if (address_is_loopback(address) ||
	    getaddrinfo(system.nodename, NULL, &(struct addrinfo){ .ai_flags = AI_CANONNAME },
			&found))
		return;
	snprintf(full_name, sizeof(full_name), "%s", found->ai_canonname);
	request->host_patterns[request->host_pattern_count++] = full_name;
	freeaddrinfo(found);
}

/* Once the port is bound, nothing here needs a privilege, even when root has started it. */
static int drop_privileges(void)
{
	cap_t none = cap_init();
	int failed = !none || cap_set_proc(none) || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);

	cap_free(none);
	return failed;
}

static int serve_until_stopped(struct server *server)
{
	const struct follower *follower = server->follower;
	int error = 0, told_error = 0;

	while (!must_stop && !error) {
		error = server_run_once(server, POLL_MS);
		if (follower->error && follower->error != told_error)
			command_fail("waiting for %s: %s", NAME_TEXT(follower->path),
				     oomward_strerror(follower->error));
		told_error = follower->error;
	}
	server_stop(server);
	follower_close(server->follower);
	return must_stop ? EXIT_SUCCESS : command_fail("the HTTP server failed");
}

static int serve(struct server *server, struct request *request)
{
	char buffer[1024];
	struct text text = text_in(buffer, sizeof(buffer));
	union address address;
	int listener;

	if (address_parse(request->listen, &address, &text))
		return command_misused("--listen: %s", buffer);
	listener = address_listen(&address);
	address_add(&text, &address);
	if (listener < 0)
		return command_fail("cannot listen on %s: %s", buffer, strerror(-listener));
	allow_own_names(request, &address);
	if (drop_privileges())
		return command_fail("cannot drop privileges: %m");
	if (server_start(server, listener))
		return command_fail("cannot start the HTTP server");
	signal(SIGPIPE, SIG_IGN);
	signal(SIGINT, on_stop);
	signal(SIGTERM, on_stop);
	printf("Serving http://%s/%s\n", buffer, server->has_page ? "" : "metrics");
	fflush(stdout);
	return serve_until_stopped(server);
}

static int take_option(int option, struct server *server, struct request *request)
{
	switch (option) {
	case 'l':
		request->listen = optarg;
		return 0;
	case 'a':
		if (request->host_pattern_count == MAX_HOST_PATTERNS)
			return command_misused("--allow-host: give at most %d", MAX_HOST_PATTERNS);
		if (strpbrk(optarg, ":/,"))
			return command_misused("--allow-host: give one name, without a port");
		request->host_patterns[request->host_pattern_count++] = optarg;
		return 0;
	case 'm':
		server->has_page = false;
		return 0;
	case 'c':
		if (!quantity_parse_count(optarg, MAX_CGROUPS, &server->max_cgroups))
			return command_misused("--max-cgroups: give 0 to %d", MAX_CGROUPS);
		return 0;
	case 'r':
		server->follower->path = optarg;
		return 0;
	default:
		return command_bad_option();
	}
}

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "listen", required_argument, NULL, 'l' },
		{ "allow-host", required_argument, NULL, 'a' },
		{ "metrics-only", no_argument, NULL, 'm' },
		{ "max-cgroups", required_argument, NULL, 'c' },
		{ "recorder", required_argument, NULL, 'r' },
		{ 0 },
	};
	static struct follower follower;
	struct request request = { .listen = SERVE_DEFAULT_PORT };
	struct server server = {
		.host = host_here(),
		.follower = &follower,
		.host_patterns = request.host_patterns,
		.max_cgroups = 100,
		.has_page = true,
	};

	follower.path = OOMWARD_RECORDER_PATH;
	for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;)
		if (take_option(option, &server, &request))
			return EXIT_USAGE;
	if (optind < argc)
		return command_misused("unexpected argument '%s'", NAME_TEXT(argv[optind]));
	return serve(&server, &request);
}

COMMAND(.name = "serve", .summary = "Serve Prometheus metrics and the live page", .help = help,
	.run = run);
