// SPDX-License-Identifier: BSD-2-Clause
#include "log/console.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <syslog.h>

#include "log/file.h"
#include "log/queue.h"
#include "schema/names.h"
#include "schema/summary.h"

#define MESSAGE_BYTES (SUMMARY_BYTES + 16)
#define QUEUE_BYTES (4 * KIB)
#define STACK_BYTES (7 * KIB)

static struct queue *queue;
static bool goes_to_systemd;
static _Atomic uint32_t lost_lines;
static _Atomic int log_error, told_log_error;

/* The variable is inherited, so it counts only while it names this very stream. */
static bool is_journal_stream(void)
{
	const char *stream = getenv("JOURNAL_STREAM");
	struct stat status;
	char ours[48];

	if (!stream || fstat(STDERR_FILENO, &status))
		return false;
	snprintf(ours, sizeof(ours), "%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
	return !strcmp(stream, ours);
}

static struct text begin_line(char *buffer, int priority)
{
	struct text line = text_in(buffer, MESSAGE_BYTES);

	if (goes_to_systemd)
		text_addf(&line, "<%d>", priority);
	else
		text_add(&line, "oomward: ");
	return line;
}

/* The newline takes the terminator's place, so it always fits. */
static size_t end_line(struct text *line)
{
	line->chars[line->length] = '\n';
	return line->length + 1;
}

static void tell_losses(char *buffer)
{
	uint32_t lost = atomic_exchange(&lost_lines, 0);
	int error = log_error;
	struct text line;

	if (lost) {
		line = begin_line(buffer, LOG_WARNING);
		text_addf(&line, "%u lines were lost while nothing read this output", lost);
		write_all(STDERR_FILENO, buffer, end_line(&line));
	}
	if (error == told_log_error)
		return;
	line = begin_line(buffer, error ? LOG_ERR : LOG_NOTICE);
	if (error)
		text_addf(&line, "cannot write the log: %s; lost records are counted",
			  strerror(-error));
	else
		text_add(&line, "the log is being written again");
	write_all(STDERR_FILENO, buffer, end_line(&line));
	told_log_error = error;
}

static void *write_lines(void *unused)
{
	char buffer[MESSAGE_BYTES];

	for (;;) {
		uint32_t seen = queue->bell.rings;

		for (size_t length; (length = queue_peek(queue, buffer)); queue_done(queue))
			write_all(STDERR_FILENO, buffer, length);
		tell_losses(buffer);
		bell_wait(&queue->bell, seen, 0);
	}
	return unused;
}

int console_open(void)
{
	goes_to_systemd = is_journal_stream();
	queue = queue_map(QUEUE_BYTES, -1);
	if (!queue)
		return -ENOMEM;
	return thread_start("oomward-stderr", STACK_BYTES, THREAD_ORDINARY, write_lines, NULL);
}

static void push_line(struct text *line)
{
	if (!queue_push(queue, line->chars, end_line(line)))
		lost_lines++;
}

void console_say(int priority, const char *format, ...)
{
	char buffer[MESSAGE_BYTES];
	struct text line = begin_line(buffer, priority);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(buffer + line.length, line.capacity - line.length, format, arguments);
	va_end(arguments);
	line.length = strlen(buffer);
	push_line(&line);
}

static int priority_of(const struct record *record)
{
	switch (record->event) {
	case EVENT_START:
	case EVENT_STOP:
		return LOG_INFO;
	case EVENT_RELOAD:
		return record->reason ? LOG_ERR : LOG_INFO;
	case EVENT_WARN:
	case EVENT_RELIEVE:
	case EVENT_DEFER:
		return LOG_NOTICE;
	default:
		return LOG_WARNING;
	}
}

void console_tell(const struct record *record, const char *summary)
{
	char buffer[MESSAGE_BYTES];
	struct text line = begin_line(buffer, priority_of(record));

	text_add(&line, summary);
	push_line(&line);
	if (record->event != EVENT_START && record->event != EVENT_DEGRADED)
		return;
	for (size_t bit = 0; bit < DEGRADED_COUNT; bit++)
		if (record->degraded & 1U << bit)
			console_say(LOG_WARNING, "%s: %s", degradation_names[bit],
				    degradation_explanations[bit]);
}

void console_set_log_error(int error)
{
	if (atomic_exchange(&log_error, error) != error)
		bell_ring(&queue->bell);
}

bool console_is_idle(void)
{
	return queue_is_empty(queue) && log_error == told_log_error;
}
