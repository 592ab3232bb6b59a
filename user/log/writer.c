// SPDX-License-Identifier: BSD-2-Clause
#include "log/writer.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

#include "log/console.h"
#include "log/flight.h"
#include "log/queue.h"
#include "schema/names.h"
#include "schema/objects.h"

#define QUEUE_BYTES (32 * KIB)
#define STACK_BYTES (11 * KIB)
#define RETRY_NS SECOND_NS

/* In the queue it stands among lines, which start with a brace. */
struct history_message {
	char zero;
	struct history_request request;
};

static struct queue *queue;
static _Atomic uint64_t unqueued_records;

/* Handed over outside the queue, which may be full. The version is odd while it changes. */
static struct writer_setup next_setup;
static _Atomic uint32_t next_setup_version;

/* The writing thread's own. */
static struct log_file file = { .fd = -1 };
static char origin[ORIGIN_BYTES];
static uint32_t setup_version;
static uint64_t unreported_records;
static char message[LINE_BYTES];

static void take_up_setup(void)
{
	uint32_t version = next_setup_version;

	if (version == setup_version)
		return;
	do {
		version = next_setup_version;
		file.target = next_setup.target;
		memcpy(origin, next_setup.origin, sizeof(origin));
		atomic_thread_fence(memory_order_acquire);
	} while (version % 2 || version != next_setup_version);
	setup_version = version;
	log_file_close(&file);
	console_set_log_error(file.target.path[0] ? log_file_open(&file) : 0);
}

static bool append(const struct text *line)
{
	int error = file.target.path[0] ? log_file_append(&file, line->chars, line->length) : 0;

	if (error)
		console_set_log_error(error);
	return !error;
}

static void count_lost(uint64_t count)
{
	unreported_records += count;
	flight_count_dropped(count);
}

static void report_drops(void)
{
	char buffer[ORIGIN_BYTES + 160];
	struct text line = text_in(buffer, sizeof(buffer));
	uint64_t now_ns = clock_mono_ns();

	count_lost(file.torn_lines);
	file.torn_lines = 0;
	if (!unreported_records)
		return;
	json_begin_record(&line, "dropped", now_ns, real_ns_at(now_ns), origin);
	json_add_unsigned(&line, "count", unreported_records);
	json_end_record(&line);
	if (append(&line))
		unreported_records = 0;
}

static void write_line(const struct text *line)
{
	report_drops();
	if (append(line))
		console_set_log_error(0);
	else
		count_lost(1);
}

static void write_history(size_t length)
{
	struct history_message asked;
	struct text line;

	memcpy(&asked, message, length);
	line = text_in(message, sizeof(message));
	if (history_format(&line, flight_header(), &asked.request, origin))
		write_line(&line);
}

static void report_unqueued(void)
{
	uint64_t count = unqueued_records;

	unreported_records += count;
	report_drops();
	unqueued_records -= count;
}

static void *write_lines(void *unused)
{
	for (;;) {
		uint32_t seen = queue->bell.rings;

		for (size_t length; (length = queue_peek(queue, message)); queue_done(queue)) {
			take_up_setup();
			if (message[0])
				write_line(&(struct text){ .chars = message, .length = length });
			else
				write_history(length);
		}
		take_up_setup();
		report_unqueued();
		bell_wait(&queue->bell, seen, unreported_records ? RETRY_NS : 0);
	}
	return unused;
}

int writer_open(const struct writer_setup *setup, struct text *problem)
{
	int error;

	next_setup = *setup;
	file.target = setup->target;
	memcpy(origin, setup->origin, sizeof(origin));
	error = file.target.path[0] ? log_file_open(&file) : 0;
	if (error) {
		text_addf(problem, "cannot open the log %s: %s", NAME_TEXT(file.target.path),
			  strerror(-error));
		return error;
	}
	queue = queue_map(QUEUE_BYTES, -1);
	error = !queue ? -ENOMEM
		       : thread_start("oomward-log", STACK_BYTES, THREAD_ORDINARY, write_lines,
				      NULL);
	if (error)
		text_addf(problem, "cannot start the log's thread: %s", strerror(-error));
	return error;
}

void writer_reopen(const struct writer_setup *setup)
{
	next_setup_version++;
	atomic_thread_fence(memory_order_release);
	next_setup = *setup;
	next_setup_version++;
	bell_ring(&queue->bell);
}

size_t writer_room(bool is_decision)
{
	return minus_u64(queue_room(queue), is_decision ? 0 : QUEUE_BYTES / 2);
}

static void count_unqueued(void)
{
	unqueued_records++;
	flight_count_dropped(1);
	bell_ring(&queue->bell);
}

void writer_add_line(const struct text *line, bool is_decision)
{
	if (!next_setup.target.path[0])
		return;
	if (line->overflowed || line->length > writer_room(is_decision) ||
	    !queue_push(queue, line->chars, line->length))
		count_unqueued();
}

void writer_add_history(const struct history_request *request)
{
	struct history_message asked = { .request = *request };
	size_t length = offsetof(struct history_message, request.path) + strlen(request->path) + 1;

	if (next_setup.target.path[0] && flight_header() && !queue_push(queue, &asked, length))
		count_unqueued();
}

bool writer_is_idle(void)
{
	return queue_is_empty(queue) && !unqueued_records;
}
