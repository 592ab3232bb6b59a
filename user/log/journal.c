// SPDX-License-Identifier: BSD-2-Clause
#include "log/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <syslog.h>

#include "log/console.h"
#include "log/traces.h"
#include "log/writer.h"

#define CLOSE_WAIT_NS SECOND_NS

static char boot_id[37];
static char origin[ORIGIN_BYTES];

static void read_boot_id(void)
{
	CLOSE_ON_RETURN int fd = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);

	if (read(fd, boot_id, sizeof(boot_id) - 1) < 0)
		boot_id[0] = '\0';
}

static int make_setup(struct writer_setup *setup, const struct settings *settings,
		      struct text *problem)
{
	const char *log_path = settings_string(settings, settings->log_path, 0);
	struct text path = text_in(setup->target.path, sizeof(setup->target.path));
	struct text members = text_in(setup->origin, sizeof(setup->origin));

	setup->target.size_bytes = settings->log_size_bytes;
	setup->target.keep = settings->log_keep;
	text_add(&path, log_path ? log_path : "");
	line_add_origin(&members, settings, boot_id);
	if (path.overflowed) {
		text_addf(problem, "the log's path is longer than %d bytes", LOG_PATH_BYTES - 1);
		return -ENAMETOOLONG;
	}
	if (members.overflowed) {
		text_addf(problem, "node, site and groups take more than %d bytes of each record",
			  ORIGIN_BYTES);
		return -E2BIG;
	}
	memcpy(origin, setup->origin, sizeof(origin));
	return 0;
}

int journal_open(const struct settings *settings, uint32_t *degraded, struct text *problem)
{
	struct writer_setup setup = { 0 };
	int error;

	(void)degraded;
	read_boot_id();
	error = make_setup(&setup, settings, problem);
	if (!error)
		error = writer_open(&setup, problem);
	if (error)
		return error;
	error = console_open();
	if (!error)
		error = traces_open();
	if (error)
		text_addf(problem, "cannot start a thread: %s", strerror(-error));
	return error;
}

void journal_reopen(const struct settings *settings)
{
	struct writer_setup setup = { 0 };
	char buffer[128];
	struct text problem = text_in(buffer, sizeof(buffer));

	if (make_setup(&setup, settings, &problem))
		console_say(LOG_ERR, "%s; the log stays as it was", buffer);
	else
		writer_reopen(&setup);
}

/* The recorder gets the whole line; a crowded queue gets it with fewer runners-up. */
static void write_line(const struct record *record)
{
	bool is_decision = record->event != EVENT_WARN && record->event != EVENT_RELIEVE;
	size_t room = writer_room(is_decision);
	char buffer[LINE_BYTES];
	struct text line = text_in(buffer, sizeof(buffer));

	line_format(&line, record, origin);
	if (line.length > room) {
		line = text_in(buffer, room + 1);
		line_format(&line, record, origin);
	}
	writer_add_line(&line, is_decision);
}

void journal_write(const struct record *record)
{
	if (record->event == EVENT_PREEMPT && record->victim.job)
		traces_leave(record);
	write_line(record);
	console_tell(record);
}

void journal_sample(uint64_t mono_ns, const struct record_domain *domain,
		    const struct record_job *jobs, size_t job_count)
{
	(void)mono_ns, (void)domain, (void)jobs, (void)job_count;
}

void journal_hold(uint64_t mono_ns, uint64_t domain_id, uint32_t pid, uint64_t held_ns)
{
	(void)mono_ns, (void)domain_id, (void)pid, (void)held_ns;
}

void journal_totals(const struct hook_totals *totals)
{
	(void)totals;
}

void journal_close(void)
{
	const struct timespec pause = timespec_from_ns(2 * MILLISECOND_NS);
	uint64_t deadline_ns = clock_mono_ns() + CLOSE_WAIT_NS;

	while (!(writer_is_idle() && console_is_idle() && traces_are_idle()) &&
	       clock_mono_ns() < deadline_ns)
		nanosleep(&pause, NULL);
}
