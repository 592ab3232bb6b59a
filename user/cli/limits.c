// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "cli/command.h"
#include "config/config.h"
#include "config/quantity.h"
#include "limits/limits.h"
#include "policy/workload.h"

/* A path can grow sixfold in JSON. */
#define JSON_BYTES_PER_LIMIT (8 * CGROUP_PATH_BYTES)
#define LIMIT_CGROUP_PATH(limits, limit)                                                           \
	strncat((char[CGROUP_PATH_BYTES]){ 0 }, (limits)->cgroup, (limit)->cgroup_length)

struct options {
	const char *ad_path, *config_path;
	bool json, job_bytes;
	pid_t pid;
};

struct notes {
	size_t count;
	char lines[JOB_POLICY_COUNT + 1][256];
};

static struct notes gather_notes(const struct job_policies *policies)
{
	struct notes notes = { 0 };

	if (*policies->problem)
		snprintf(notes.lines[notes.count++], sizeof(*notes.lines), "job ad: %s",
			 policies->problem);
	for (size_t i = 0; i < JOB_POLICY_COUNT; i++)
		if (*policies->each[i].note)
			snprintf(notes.lines[notes.count++], sizeof(*notes.lines), "%s: %s",
				 job_policy_names[i], policies->each[i].note);
	return notes;
}

static void add_limit(struct text *text, const struct limits *limits, const struct limit *limit)
{
	json_begin_object(text, NULL);
	json_add_string(text, "source", limit_source_names[limit->source]);
	json_add_string(text, "name", limit->name);
	if (limit->cgroup_length)
		json_add_string(text, "cgroup", LIMIT_CGROUP_PATH(limits, limit));
	json_add_unsigned(text, "limit_bytes", limit->limit_bytes);
	json_add_unsigned(text, "used_bytes", limit->used_bytes);
	json_add_unsigned(text, "room_bytes", limit_room_bytes(limit));
	json_add_string(text, "effect", limit_effect_names[limit->effect]);
	json_add_bool(text, "first", limit == limits->each);
	json_end_object(text);
}

static int print_json(const struct limits *limits, const struct notes *notes)
{
	size_t capacity = (limits->count + 3) * JSON_BYTES_PER_LIMIT;
	char *buffer = malloc(capacity);
	struct text text;

	if (!buffer)
		return command_fail("%s", strerror(ENOMEM));
	text = text_in(buffer, capacity);
	json_begin_object(&text, NULL);
	json_add_signed(&text, "pid", limits->pid);
	json_add_string(&text, "comm", limits->comm);
	json_add_string(&text, "cgroup", limits->cgroup);
	workload_describe(&text, "workload", limits->cgroup);
	json_begin_array(&text, "limits");
	for (size_t i = 0; i < limits->count; i++)
		add_limit(&text, limits, &limits->each[i]);
	json_end_array(&text);
	json_begin_array(&text, "notes");
	for (size_t i = 0; i < notes->count; i++)
		json_add_string(&text, NULL, notes->lines[i]);
	json_end_array(&text);
	json_end_object(&text);
	puts(buffer);
	free(buffer);
	return EXIT_SUCCESS;
}

static int print_table(const struct limits *limits, const struct notes *notes)
{
	const char *label = WORKLOAD_LABEL(limits->cgroup);

	printf("Process %d (%s) in %s%s%s\n\n", limits->pid, NAME_TEXT(limits->comm),
	       NAME_TEXT(limits->cgroup), *label ? ": " : "", label);
	printf("%5s %9s %9s %9s  %-13s  %-7s  %s\n", "", "LIMIT", "USED", "ROOM", "EFFECT",
	       "SOURCE", "SET BY");
	for (const struct limit *limit = limits->each; limit < limits->each + limits->count;
	     limit++)
		printf("%5s %9s %9s %9s  %-13s  %-7s  %s%s%s\n",
		       limit == limits->each ? "first" : "", SIZE_TEXT(limit->limit_bytes),
		       SIZE_TEXT(limit->used_bytes), SIZE_TEXT(limit_room_bytes(limit)),
		       limit_effect_names[limit->effect], limit_source_names[limit->source],
		       NAME_TEXT(limit->name), limit->cgroup_length ? " on " : "",
		       NAME_TEXT(LIMIT_CGROUP_PATH(limits, limit)));
	for (size_t i = 0; i < notes->count; i++)
		printf("%sNote: %s.\n", i ? "" : "\n", NAME_TEXT(notes->lines[i]));
	return EXIT_SUCCESS;
}

/* An ad that was asked for by name must not pass for one without a limit. */
static int check_named_ad(const char *path, const struct job_policies *policies)
{
	if (*policies->problem)
		return command_fail("%s: %s", NAME_TEXT(path), NAME_TEXT(policies->problem));
	for (size_t i = 0; i < JOB_POLICY_COUNT; i++)
		if (policies->each[i].limit_bytes)
			return EXIT_SUCCESS;
	for (size_t i = 0; i < JOB_POLICY_COUNT; i++)
		if (policies->each[i].failed)
			return command_fail("%s: %s: %s", NAME_TEXT(path), job_policy_names[i],
					    NAME_TEXT(policies->each[i].note));
	return EXIT_SUCCESS;
}

static int show(const struct options *options)
{
	static struct settings settings;
	char buffer[CONFIG_PROBLEM_BYTES];
	struct text problem = text_in(buffer, sizeof(buffer));
	struct limits limits;
	struct notes notes;
	int status;

	config_defaults(&settings);
	if (config_read(&settings, options->config_path, &problem) ||
	    config_finish(&settings, &problem))
		return command_fail("%s", buffer);
	status = limits_find(host_here(), &settings, options->pid, options->ad_path, &limits);
	if (status)
		return command_fail("process %d: %s", options->pid, strerror(-status));
	notes = gather_notes(&limits.policies);
	if (options->ad_path)
		status = check_named_ad(options->ad_path, &limits.policies);
	if (!status)
		status = (options->json ? print_json : print_table)(&limits, &notes);
	limits_free(&limits);
	return status;
}

static int run(int argc, char **argv)
{
	static const struct option known[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "job-ad", required_argument, NULL, 'a' },
		{ "config", required_argument, NULL, 'c' },
		{ "job-bytes", no_argument, NULL, 'b' },
		{ 0 },
	};
	struct options options = { 0 };
	uint32_t pid = (uint32_t)getpid();

	for (int option; (option = getopt_long(argc, argv, "", known, NULL)) != -1;) {
		if (option == 'j')
			options.json = true;
		else if (option == 'a')
			options.ad_path = optarg;
		else if (option == 'c')
			options.config_path = optarg;
		else if (option == 'b')
			options.job_bytes = true;
		else
			return command_bad_option();
	}
	if (argc - optind > 1)
		return command_misused("give one process ID");
	if (optind < argc && !quantity_parse_count(argv[optind], INT32_MAX, &pid))
		return command_misused("'%s' is not a process ID", NAME_TEXT(argv[optind]));
	options.pid = (pid_t)pid;
	if (!options.job_bytes)
		return show(&options);
	if (options.json || options.ad_path || options.config_path)
		return command_misused("--job-bytes goes with no other option");
	printf("%" PRIu64 "\n", limits_job_bytes(host_here(), options.pid));
	return EXIT_SUCCESS;
}

COMMAND(.name = "limits", .summary = "Show every memory limit that binds a process",
	.help = "Usage: oomward limits [OPTION]... [PID]\n"
		"Lists the limits of process PID, or of this one, the nearest first: its cgroups',\n"
		"its HTCondor job ad's, its resource limits, the configuration's and the machine's.\n\n"
		"  --json         print one JSON object\n"
		"  --job-ad FILE  use this ad, as condor_q -long prints it, not the process's own\n"
		"  --config FILE  read this instead of " DEFAULT_CONFIG_PATH "\n"
		"  --job-bytes    print only the least of the job ad's limits, in bytes, or 0\n",
	.run = run);
