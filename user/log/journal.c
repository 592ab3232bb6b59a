// SPDX-License-Identifier: BSD-2-Clause
#include "log/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <syslog.h>

#include "log/console.h"
#include "log/flight.h"
#include "log/traces.h"
#include "log/writer.h"
#include "schema/summary.h"

#define CLOSE_WAIT_NS SECOND_NS

static char boot_id[37];
static char origin[ORIGIN_BYTES];
static struct outcome_memory decisions;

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

/* The agent can guard without a recording, so this only degrades it. */
static void open_recorder(const struct settings *settings, uint32_t *degraded)
{
	char buffer[SUMMARY_BYTES];
	struct text problem = text_in(buffer, sizeof(buffer));

	if (!flight_open(settings, boot_id, &problem))
		return;
	*degraded |= 1U << DEGRADED_RECORDER;
	console_say(LOG_WARNING, "%s", buffer);
}

int journal_open(const struct settings *settings, uint32_t *degraded, struct text *problem)
{
	struct writer_setup setup = { 0 };
	int error = console_open();

	if (!error)
		error = traces_open();
	if (error) {
		text_addf(problem, "cannot start a thread: %s", strerror(-error));
		return error;
	}
	read_boot_id();
	error = make_setup(&setup, settings, problem);
	if (error)
		return error;
	open_recorder(settings, degraded);
	return writer_open(&setup, problem);
}

void journal_reopen(const struct settings *settings)
{
	struct writer_setup setup = { 0 };
	char buffer[128];
	struct text problem = text_in(buffer, sizeof(buffer));

	flight_describe_agent(settings);
	if (make_setup(&setup, settings, &problem))
		console_say(LOG_ERR, "%s; the log stays as it was", buffer);
	else
		writer_reopen(&setup);
}

/* The recorder gets the whole line; a crowded queue gets it with fewer runners-up. */
static void write_line(const struct record *record, const struct outcome *outcome,
		       const char *summary)
{
	bool is_decision = !record_is_gentle(record);
	size_t room = writer_room(is_decision);
	char buffer[LINE_BYTES];
	struct text line = text_in(buffer, sizeof(buffer));

	line_format(&line, record, origin);
	flight_event(record, outcome, &line, summary);
	if (line.length > room) {
		line = text_in(buffer, room + 1);
		line_format(&line, record, origin);
	}
	writer_add_line(&line, is_decision);
}

/* So that a history ends at the wall, however fast the way there was. */
static void sample_decision(const struct record *record)
{
	struct record_job jobs[RECORD_MAX_JOBS] = { record->victim };
	size_t count = record->victim.job ? 1 : 0;

	for (size_t i = 0; i < record->runner_up_count; i++)
		jobs[count++] = record->runners_up[i];
	flight_sample(record->mono_ns, &record->domain, jobs, count, true);
}

static void keep_history(const struct record *record, uint64_t from_ns)
{
	struct history_request request = {
		.incident = record->incident,
		.from_ns = from_ns,
		.until_ns = record->mono_ns,
		.limit_bytes = record->domain.limit_bytes,
	};

	if (record->event != EVENT_KERNEL_KILL && record->domain.unreclaimable_bytes)
		sample_decision(record);
	strncpy(request.path, record->domain.path, sizeof(request.path) - 1);
	writer_add_history(&request);
}

void journal_write(const struct record *record)
{
	struct outcome outcome = outcome_of(&decisions, record);
	char buffer[SUMMARY_BYTES];
	struct text summary = text_in(buffer, sizeof(buffer));

	summary_add(&summary, record);
	if (record->event == EVENT_PREEMPT && record->victim.job)
		traces_leave(record, summary.chars);
	write_line(record, &outcome, summary.chars);
	if (outcome.needs_history)
		keep_history(record, outcome.history_from_ns);
	console_tell(record, summary.chars);
}

void journal_sample(uint64_t mono_ns, const struct record_domain *domain,
		    const struct record_job *jobs, size_t job_count)
{
	flight_sample(mono_ns, domain, jobs, job_count, false);
}

void journal_hold(uint64_t mono_ns, uint64_t domain_id, uint32_t pid, uint64_t held_ns)
{
	flight_hold(mono_ns, &(struct oomward_hold){
				     .domain_id = domain_id, .held_ns = held_ns, .pid = pid });
}

void journal_totals(const struct hook_totals *totals)
{
	flight_totals(totals);
}

void journal_close(void)
{
	const struct timespec pause = timespec_from_ns(2 * MILLISECOND_NS);
	uint64_t deadline_ns = clock_mono_ns() + CLOSE_WAIT_NS;

	while (!(writer_is_idle() && console_is_idle() && traces_are_idle()) &&
	       clock_mono_ns() < deadline_ns)
		nanosleep(&pause, NULL);
}
