// SPDX-License-Identifier: BSD-2-Clause
#include "log/traces.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>
#include <syslog.h>

#include "log/file.h"
#include "log/queue.h"
#include "schema/summary.h"
#include "settings/cgroup_path.h"

#define QUEUE_BYTES (4 * KIB)
#define STACK_BYTES (7 * KIB)

struct trace {
	uint32_t processes;
	/* The cgroup, its terminator, and the line for the kernel's log. */
	char strings[CGROUP_PATH_BYTES + SUMMARY_BYTES + 16];
};

static struct queue *queue;
static int kernel_log_fd = -1;

static void add_to_attribute(const char *folder, const char *name, uint64_t amount)
{
	char value[24] = "";

	getxattr(folder, name, value, sizeof(value) - 1);
	snprintf(value, sizeof(value), "%llu", plus_u64(strtoull(value, NULL, 10), amount));
	setxattr(folder, name, value, strlen(value), 0);
}

/* The attributes go first: the cgroup is about to be removed, and a serial console is slow. */
static void leave_trace(const struct trace *trace)
{
	const char *cgroup = trace->strings;
	const char *line = cgroup + strlen(cgroup) + 1;

	if (cgroup[0]) {
		const char *folder = CGROUP_FILE(cgroup, NULL);

		add_to_attribute(folder, "user.oomd_ooms", 1);
		add_to_attribute(folder, "user.oomd_kill", trace->processes);
	}
	/* It stays open, because the kernel's rate limit belongs to the descriptor. */
	if (kernel_log_fd < 0)
		kernel_log_fd = open("/dev/kmsg", O_WRONLY | O_CLOEXEC | O_NOCTTY);
	write_all(kernel_log_fd, line, strlen(line));
}

static void *leave_traces(void *unused)
{
	struct trace trace;

	for (;;) {
		uint32_t seen = queue->bell.rings;

		for (; queue_peek(queue, &trace); queue_done(queue))
			leave_trace(&trace);
		bell_wait(&queue->bell, seen, 0);
	}
	return unused;
}

int traces_open(void)
{
	queue = queue_map(QUEUE_BYTES, -1);
	if (!queue)
		return -ENOMEM;
	return thread_start("oomward-traces", STACK_BYTES, THREAD_ORDINARY, leave_traces, NULL);
}

void traces_leave(const struct record *preemption, const char *summary)
{
	const struct record_job *victim = &preemption->victim;
	struct trace trace = { .processes = victim->job->processes ? victim->job->processes : 1 };
	struct text strings = text_in(trace.strings, sizeof(trace.strings));

	text_add(&strings, victim->cgroup ? victim->cgroup : "");
	text_append(&strings, "", 1);
	text_addf(&strings, "<%d>oomward: %s\n", LOG_DAEMON | LOG_WARNING, summary);
	if (!strings.overflowed)
		queue_push(queue, &trace, offsetof(struct trace, strings) + strings.length + 1);
}

bool traces_are_idle(void)
{
	return queue_is_empty(queue);
}
