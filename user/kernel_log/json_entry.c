// SPDX-License-Identifier: BSD-2-Clause
#include "kernel_log/json_entry.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <syslog.h>
#include <yajl/yajl_parse.h>

#include "report/calendar.h"

#define MESSAGE_BYTES 4096 /* the kernel's records are at most 1 KiB */

struct entry {
	struct kernel_line *line;
	char key[32];
	char transport[16], identifier[16];
	char message[MESSAGE_BYTES];
	size_t message_length;
	uint64_t received_ns;
	bool has_priority, is_from_process;
};

static void copy(char *to, size_t capacity, const char *from, size_t length)
{
	snprintf(to, capacity, "%.*s", (int)min_u64(length, capacity), from);
}

static uint64_t from_microseconds(const char *digits, size_t length)
{
	char number[17];

	copy(number, sizeof(number), digits, length);
	return strtoull(number, NULL, 10) * MICROSECOND_NS;
}

/* dmesg puts "pri" first. Many programs log a "msg" without one, and may be quoting a kill. */
static void read_dmesg_member(struct entry *entry, const char *text, size_t length)
{
	char word[32];

	copy(word, sizeof(word), text, length);
	if (!strcmp(entry->key, "fac")) {
		entry->is_from_process = strcmp(word, "kern") != 0;
	} else if (!strcmp(entry->key, "pri")) {
		entry->has_priority = true;
		entry->is_from_process |= LOG_FAC(strtoul(word, NULL, 10)) != 0;
	} else if (entry->has_priority && !strcmp(entry->key, "time")) {
		calendar_parse_seconds(word, &entry->received_ns);
	} else if (entry->has_priority && !strcmp(entry->key, "msg")) {
		copy(entry->message, sizeof(entry->message), text, length);
	}
}

static int on_string(void *context, const unsigned char *bytes, size_t length)
{
	struct entry *entry = context;
	struct kernel_line *line = entry->line;
	const char *text = (const char *)bytes;

	if (!strcmp(entry->key, "MESSAGE"))
		copy(entry->message, sizeof(entry->message), text, length);
	else if (!strcmp(entry->key, "_TRANSPORT"))
		copy(entry->transport, sizeof(entry->transport), text, length);
	else if (!strcmp(entry->key, "SYSLOG_IDENTIFIER"))
		copy(entry->identifier, sizeof(entry->identifier), text, length);
	else if (!strcmp(entry->key, "_HOSTNAME"))
		copy(line->host, sizeof(line->host), text, length);
	else if (!strcmp(entry->key, "_BOOT_ID"))
		copy(line->boot_id, sizeof(line->boot_id), text, length);
	else if (!strcmp(entry->key, "__REALTIME_TIMESTAMP"))
		line->time.time_ns = from_microseconds(text, length);
	else if (!strcmp(entry->key, "_SOURCE_MONOTONIC_TIMESTAMP"))
		line->time.uptime_ns = from_microseconds(text, length);
	else if (!strcmp(entry->key, "__MONOTONIC_TIMESTAMP"))
		entry->received_ns = from_microseconds(text, length);
	else
		read_dmesg_member(entry, text, length);
	return true;
}

/* A message that is not printable UTF-8 comes as a list of bytes. */
static int on_number(void *context, const char *digits, size_t length)
{
	struct entry *entry = context;
	char number[4];

	if (strcmp(entry->key, "MESSAGE") != 0)
		return on_string(context, (const unsigned char *)digits, length);
	copy(number, sizeof(number), digits, length);
	if (entry->message_length < sizeof(entry->message) - 1)
		entry->message[entry->message_length++] = (char)strtol(number, NULL, 10);
	return true;
}

static int on_key(void *context, const unsigned char *key, size_t length)
{
	struct entry *entry = context;

	copy(entry->key, sizeof(entry->key), (const char *)key, length);
	return true;
}

bool json_entry_read(char *text, struct kernel_line *line)
{
	static const yajl_callbacks callbacks = { .yajl_number = on_number,
						  .yajl_string = on_string,
						  .yajl_map_key = on_key };
	struct entry entry = { .line = line };
	yajl_handle json = yajl_alloc(&callbacks, NULL, &entry);
	size_t length = strlen(text);
	bool is_whole;

	*line = (struct kernel_line){ .message = text };
	yajl_config(json, yajl_dont_validate_strings, 1);
	is_whole = yajl_parse(json, (const unsigned char *)text, length) == yajl_status_ok &&
		   yajl_complete_parse(json) == yajl_status_ok;
	yajl_free(json);
	line->time.uptime_ns = line->time.uptime_ns ?: entry.received_ns;
	snprintf(text, length + 1, "%s", entry.message);

	/* Any process can call itself "kernel"; only journald sets the transport. */
	if (entry.is_from_process || (entry.transport[0] && strcmp(entry.transport, "kernel") != 0))
		return false;
	return is_whole && (!entry.identifier[0] || !strcmp(entry.identifier, "kernel"));
}
