// SPDX-License-Identifier: BSD-2-Clause
#include "action/hooks.h"

#include <errno.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <syslog.h>

#include "action/hook_runner.h"
#include "log/console.h"
#include "policy/workload.h"
#include "schema/names.h"
#include "schema/summary.h"

static struct queue *queue;
static pid_t runner_pid;

struct builder {
	struct text strings;
	uint32_t count;
};

void hooks_divert(char **argv)
{
	if (argv[0] && !strcmp(argv[0], HOOK_RUNNER_NAME))
		_exit(hook_runner_serve(argv, HOOK_TIMEOUT_NS));
}

static bool names_a_command(const struct settings *settings)
{
	for (size_t i = 0; i < settings->rule_count; i++)
		if (settings->rules[i].effects.relief == RELIEF_COMMAND)
			return true;
	return settings->before_kill.count || settings->after_kill.count;
}

/* Until it is reaped here, its pid cannot pass to another process. */
static bool runner_is_alive(void)
{
	if (runner_pid && waitpid(runner_pid, NULL, WNOHANG))
		runner_pid = 0;
	return runner_pid;
}

static int spawn_runner(int queue_fd)
{
	char fd_text[16], pid_text[16];
	char *argv[] = { HOOK_RUNNER_NAME, fd_text, pid_text, NULL };
	posix_spawnattr_t attributes;
	sigset_t all;
	int error;

	snprintf(fd_text, sizeof(fd_text), "%d", queue_fd);
	snprintf(pid_text, sizeof(pid_text), "%d", getpid());
	sigfillset(&all);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &all);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	error = posix_spawn(&runner_pid, "/proc/self/exe", NULL, &attributes, argv, environ);
	posix_spawnattr_destroy(&attributes);
	return -error;
}

static int start_runner(void)
{
	CLOSE_ON_RETURN int fd = memfd_create(HOOK_RUNNER_NAME, 0);

	if (fd < 0 || ftruncate(fd, HOOK_QUEUE_BYTES))
		return -errno;
	if (queue)
		munmap(queue, HOOK_QUEUE_BYTES);
	queue = queue_map(HOOK_QUEUE_BYTES, fd);
	if (!queue)
		return -errno;
	mlock(queue, HOOK_QUEUE_BYTES);
	return spawn_runner(fd);
}

int hooks_start(const struct settings *settings)
{
	return names_a_command(settings) && !runner_is_alive() ? start_runner() : 0;
}

static void end_string(struct builder *builder)
{
	text_append(&builder->strings, "", 1);
	builder->count++;
}

static void add_text(struct builder *builder, const char *name, const char *value)
{
	text_addf(&builder->strings, "OOMWARD_%s=%s", name, value ? value : "");
	end_string(builder);
}

static void add_number(struct builder *builder, const char *name, uint64_t value)
{
	text_addf(&builder->strings, "OOMWARD_%s=%" PRIu64, name, value);
	end_string(builder);
}

static void add_job(struct builder *builder, const struct job *job, const char *cgroup)
{
	char comm[COMM_BYTES + 1] = "";

	memcpy(comm, job->comm, COMM_BYTES);
	add_number(builder, "PID", job->pid);
	add_number(builder, "UID", job->uid);
	add_text(builder, "COMM", comm);
	add_text(builder, "CGROUP", cgroup);
	add_text(builder, "WORKLOAD", cgroup ? WORKLOAD_LABEL(cgroup) : "");
	add_number(builder, "PROCESSES", job->processes);
	add_number(builder, "FREED_BYTES", job->freed_bytes);
	add_number(builder, "GROWTH_BYTES", job->growth_bytes);
}

static void add_facts(struct builder *builder, const struct settings *settings,
		      const struct record *record)
{
	char buffer[SUMMARY_BYTES];
	struct text summary = text_in(buffer, sizeof(buffer));

	summary_add(&summary, record);
	add_text(builder, "EVENT", event_names[record->event]);
	add_text(builder, "SUMMARY", summary.chars);
	add_text(builder, "NODE", settings_string(settings, settings->node, 0));
	add_text(builder, "SITE", settings_string(settings, settings->site, 0));
	add_number(builder, "DRY_RUN", settings->dry_run);
	add_number(builder, "INCIDENT", record->incident);
	add_text(builder, "TRIGGER", trigger_names[record->trigger]);
	add_text(builder, "SIGNAL", record->signal ? SIGNAL_TEXT(record->signal) : "");
	add_text(builder, "DOMAIN", record->domain.path);
	add_number(builder, "LIMIT_BYTES", record->domain.limit_bytes);
	add_number(builder, "UNRECLAIMABLE_BYTES", record->domain.unreclaimable_bytes);
	if (record->victim.job)
		add_job(builder, record->victim.job, record->victim.cgroup);
}

static const char *hook_name(const struct settings *settings, struct string_list command)
{
	if (!memcmp(&command, &settings->before_kill, sizeof(command)))
		return "before-kill";
	return memcmp(&command, &settings->after_kill, sizeof(command)) ? "relief" : "after-kill";
}

static bool post(const struct settings *settings, struct string_list command,
		 const struct record *record)
{
	struct hook_request request;
	struct builder builder = { .strings = text_in(request.strings, sizeof(request.strings)) };

	for (size_t i = 0; i < command.count; i++) {
		text_add(&builder.strings, settings_string(settings, command, i));
		end_string(&builder);
	}
	add_text(&builder, "HOOK", hook_name(settings, command));
	add_facts(&builder, settings, record);
	request.argument_count = command.count;
	request.variable_count = builder.count - command.count;
	return !builder.strings.overflowed &&
	       queue_push(queue, &request,
			  offsetof(struct hook_request, strings) + builder.strings.length);
}

void hooks_run(const struct settings *settings, struct string_list command,
	       const struct record *record)
{
	const char *problem = NULL;

	if (!command.count)
		return;
	if (!runner_is_alive())
		problem = "its runner has died; a reload starts another";
	else if (!post(settings, command, record))
		problem = "too many hooks are waiting";
	else
		kill(runner_pid, HOOK_WAKE_SIGNAL);
	if (problem)
		console_say(LOG_WARNING, "the %s hook was skipped: %s",
			    hook_name(settings, command), problem);
}

void hooks_stop(void)
{
	const struct timespec pause = timespec_from_ns(2 * MILLISECOND_NS);
	uint64_t deadline_ns = clock_mono_ns() + 2 * HOOK_STOP_GRACE_NS;

	if (runner_is_alive())
		kill(runner_pid, SIGTERM);
	while (runner_is_alive() && clock_mono_ns() < deadline_ns)
		nanosleep(&pause, NULL);
}
