// SPDX-License-Identifier: BSD-2-Clause
/* Loads of several processes. */
#include "workload.h"

#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

static char *inherited;

/* Spreads `count` children evenly over the cgroups `path`/1 to `path`/`groups`. */
static void join_group_of(uint64_t child)
{
	static uint64_t joined;
	uint64_t group = 1 + (child - 1) * (uint64_t)options.groups / (uint64_t)options.count;
	char cgroup[4096];

	if (group == joined)
		return;
	joined = group;
	snprintf(cgroup, sizeof(cgroup), "%s/%ju", options.path, (uintmax_t)group);
	process_join(cgroup);
}

/* `count` children of `mib` each: all before "ready", or one every `ms` after it. */
void load_spawn(void)
{
	signal(SIGCHLD, SIG_IGN);
	if (options.ms > 0)
		process_ready();
	for (uint64_t started = 1; started <= (uint64_t)options.count; started++) {
		if (options.groups > 0)
			join_group_of(started);
		if (process_fork() == 0) {
			memory_take(bytes_of(options.mib));
			process_rest();
		}
		sleep_ms(options.ms);
		progress_set(started, 0);
	}
	if (options.ms == 0)
		process_ready();
	process_rest();
}

static void map_every_page(const volatile char *start, uint64_t bytes)
{
	for (uint64_t offset = 0; offset < bytes; offset += PAGE_BYTES)
		(void)start[offset];
}

/* `count` processes map one segment. The last is the job, and leaks private memory. */
void load_share(void)
{
	uint64_t bytes = bytes_of(options.mib);
	char *segment = memory_map(bytes, MAP_SHARED | MAP_POPULATE);
	int status;

	for (int i = 2; i <= (int)options.count; i++) {
		pid_t child = process_fork();

		if (child == 0) {
			map_every_page(segment, bytes);
			raise(SIGSTOP);
			if (i == (int)options.count)
				leak_with(memory_take, 0);
			process_rest();
		}
		waitpid(child, &status, WUNTRACED);
		kill(child, SIGCONT);
	}
	wait(&status);
	process_rest();
}

static void take_copy(uint64_t bytes)
{
	memory_touch(inherited, bytes);
	inherited += bytes;
}

/* The job is a child that writes to its parent's pages: it fills memory at a constant RSS. */
void load_cow(void)
{
	uint64_t bytes = bytes_of(options.mib);

	inherited = memory_map(bytes, MAP_PRIVATE | MAP_POPULATE);
	if (process_fork() == 0)
		leak_with(take_copy, bytes);
	wait(NULL);
	process_rest();
}

/* A child that was `mib` large and is never reaped. */
void load_zombie(void)
{
	siginfo_t child;

	if (process_fork() == 0) {
		memory_take(bytes_of(options.mib));
		_exit(0);
	}
	waitid(P_ALL, 0, &child, WEXITED | WNOWAIT);
	process_ready();
	process_rest();
}

/* The request mix of the Lesser Evil paper. */
static struct request_class {
	uint64_t bytes;
	unsigned int percent;
	double hold_ms;
	unsigned int served, failed;
} classes[] = {
	{ 16 * KIB, 20, .hold_ms = 10 },
	{ 160 * KIB, 40, .hold_ms = 50 },
	{ 1640 * KIB, 20, .hold_ms = 200 },
	{ 16 * MIB, 20, .hold_ms = 2000 },
};

static struct request {
	pid_t pid;
	struct request_class *kind;
} requests[4096];

static void request_start(struct request *request)
{
	uint64_t draw = random_next() % 100;

	for (request->kind = classes; draw >= request->kind->percent; request->kind++)
		draw -= request->kind->percent;
	request->pid = process_fork();
	if (request->pid == 0) {
		prctl(PR_SET_NAME, "request");
		memory_take(request->kind->bytes);
		sleep_ms(request->kind->hold_ms);
		_exit(0);
	}
}

static void requests_reap(int flags)
{
	int status;

	for (pid_t pid; (pid = waitpid(-1, &status, flags)) > 0;) {
		struct request *request = requests;

		while (request->pid != pid)
			request++;
		request->pid = 0;
		*(status ? &request->kind->failed : &request->kind->served) += 1;
	}
}

/* `count` requests, one every `ms`. Ends with a line "KIB SERVED FAILED" for each class. */
void load_server(void)
{
	process_ready();
	for (size_t i = 0; i < min_u64((size_t)options.count, COUNT_OF(requests)); i++) {
		request_start(&requests[i]);
		sleep_ms(options.ms);
		requests_reap(WNOHANG);
	}
	requests_reap(0);
	for (const struct request_class *kind = classes; kind < classes + COUNT_OF(classes); kind++)
		fprintf(stderr, "%llu %u %u\n", kind->bytes / KIB, kind->served, kind->failed);
}
