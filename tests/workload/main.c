// SPDX-License-Identifier: BSD-2-Clause
#include "workload.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct options options = { .as = "anon", .threads = 1, .seed = 1 };

static const struct {
	const char *name;
	void (*run)(void);
} loads[] = {
	{ "flat", load_flat },     { "leak", load_leak },         { "churn", load_churn },
	{ "thrash", load_thrash }, { "reserve", load_reserve },   { "fragment", load_fragment },
	{ "robson", load_robson }, { "spawn", load_spawn },       { "share", load_share },
	{ "cow", load_cow },       { "zombie", load_zombie },     { "server", load_server },
	{ "stream", load_stream }, { "seek", load_seek },         { "reread", load_reread },
	{ "scan", load_scan },     { "dentries", load_dentries }, { "tick", load_tick },
	{ "cross", load_cross },   { "faults", load_faults },     { "forks", load_forks },
	{ "reads", load_reads },
};

static const struct {
	const char *name;
	const char **text;
	double *number;
} keys[] = {
	{ "cgroup", .text = &options.cgroup },   { "name", .text = &options.name },
	{ "as", .text = &options.as },           { "fill", .text = &options.fill },
	{ "path", .text = &options.path },       { "progress", .text = &options.progress },
	{ "stuck", .text = &options.stuck },     { "then", .text = &options.then },
	{ "on-term", .text = &options.on_term }, { "on-usr1", .text = &options.on_usr1 },
	{ "mib", .number = &options.mib },       { "head", .number = &options.head },
	{ "rate", .number = &options.rate },     { "threads", .number = &options.threads },
	{ "count", .number = &options.count },   { "ms", .number = &options.ms },
	{ "adj", .number = &options.adj },       { "uid", .number = &options.uid },
	{ "seed", .number = &options.seed },     { "headless", .number = &options.headless },
	{ "gated", .number = &options.gated },   { "groups", .number = &options.groups },
};

static _Noreturn void refuse(const char *problem, const char *word)
{
	fprintf(stderr, "workload: %s: %s\nUsage: workload LOAD [NAME=VALUE]...\n", problem, word);
	exit(2);
}

static void option_set(const char *word)
{
	size_t length = strcspn(word, "=");
	const char *value = word + length + 1;
	char *end;

	for (size_t i = 0; i < COUNT_OF(keys) && word[length]; i++) {
		if (strlen(keys[i].name) != length || strncmp(word, keys[i].name, length) != 0)
			continue;
		if (keys[i].text) {
			*keys[i].text = value;
			return;
		}
		*keys[i].number = strtod(value, &end);
		if (end == value || *end)
			refuse("not a number", word);
		return;
	}
	refuse("unknown option", word);
}

static bool is_in_guest(void)
{
	char arguments[4096];
	FILE *file = fopen("/proc/cmdline", "r");
	bool found;

	if (!file)
		return false;
	found = fgets(arguments, sizeof(arguments), file) && strstr(arguments, " oomward.guest");
	fclose(file);
	return found;
}

int main(int argc, char **argv)
{
	const char *name = argc > 1 ? argv[1] : "";
	size_t load = 0;

	while (load < COUNT_OF(loads) && strcmp(name, loads[load].name) != 0)
		load++;
	if (load == COUNT_OF(loads))
		refuse("unknown load", name);
	for (int i = 2; i < argc; i++)
		option_set(argv[i]);
	if (!is_in_guest())
		refuse("this exhausts memory, and runs only in a guest of", "tests/guest/run");

	process_set_up();
	if (options.headless > 0) {
		thread_spawn(loads[load].run);
		pthread_exit(NULL);
	}
	loads[load].run();
	return 0;
}
