// SPDX-License-Identifier: BSD-2-Clause
#include "kernel_log/prefix.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "report/calendar.h"

#define MAX_WORDS 10
#define DIGITS "0123456789"
#define BLANKS " \t"

/* No machine has been up this long, so a larger number of seconds counts from 1970. */
#define LONGEST_UPTIME_NS (900000000 * SECOND_NS)

struct words {
	const char *starts[MAX_WORDS];
	size_t count;
};

static char *skip_blanks(char *text)
{
	return text + strspn(text, BLANKS);
}

static bool is_number(const char *word)
{
	return isdigit((unsigned char)*word) && strchr(" \t].,", word[strspn(word, DIGITS)]);
}

static int small_number(const char *word)
{
	return (int)min_u64(strtoul(word, NULL, 10), 9999);
}

/* Colours from `dmesg --color=always` or a recorded terminal. The kernel prints none. */
static void remove_colours(char *text)
{
	char *out = text;

	while (*text) {
		size_t length =
			text[0] == '\033' && text[1] == '[' ? 2 + strspn(text + 2, DIGITS ";") : 0;

		if (length && (text[length] == 'm' || text[length] == 'K'))
			text += length + 1;
		else
			*out++ = *text++;
	}
	*out = '\0';
}

/* /dev/kmsg and dmesg write bytes that are not printable as \xNN. */
static void unescape(char *text)
{
	char *out = text;

	while (*text) {
		if (text[0] == '\\' && text[1] == 'x' && isxdigit((unsigned char)text[2]) &&
		    isxdigit((unsigned char)text[3])) {
			*out++ = (char)(strtol((char[]){ text[2], text[3], 0 }, NULL, 16) ?: '?');
			text += 4;
		} else {
			*out++ = *text++;
		}
	}
	*out = '\0';
}

static uint64_t in_latest_year(struct tm fields, uint64_t latest_ns)
{
	time_t latest = (time_t)(latest_ns / SECOND_NS);
	struct tm then;

	gmtime_r(&latest, &then);
	fields.tm_year = then.tm_year;
	if (calendar_from_local(fields) > latest_ns)
		fields.tm_year--;
	return calendar_from_local(fields);
}

/* "[weekday] month day HH:MM:SS [year]", whose clock is word `clock`. Returns the words used. */
static size_t read_named_date(const struct words *words, size_t clock, uint64_t latest_ns,
			      struct kernel_time *time)
{
	const char *after = clock + 1 < words->count ? words->starts[clock + 1] : "";
	bool has_year = is_number(after) && strspn(after, DIGITS) == 4;
	struct tm fields = { 0 };
	uint64_t fraction_ns;
	const char *month;

	calendar_parse_clock(words->starts[clock], &fields, &fraction_ns);
	if (clock >= 2) {
		bool day_first = !is_number(words->starts[clock - 1]);

		/* grep puts the name of the file in front. */
		month = words->starts[clock - (day_first ? 1 : 2)];
		month = (const char *)memrchr(month, ':', strcspn(month, BLANKS)) ?: month;
		fields.tm_mon = month_from_name(month + (*month == ':'));
		fields.tm_mday = small_number(words->starts[clock - (day_first ? 2 : 1)]);
		fields.tm_year = small_number(after) - 1900;
		time->time_ns =
			has_year ? calendar_from_local(fields) : in_latest_year(fields, latest_ns);
		time->time_ns += time->time_ns ? fraction_ns : 0;
		time->whole_seconds = !fraction_ns;
	}
	return clock + 1 + has_year;
}

static const char *read_iso_date(const char *text, struct kernel_time *time)
{
	const char *end = calendar_parse_iso(text, &time->time_ns);

	if (end)
		time->whole_seconds = time->time_ns % SECOND_NS == 0;
	return end;
}

static void set_seconds(struct kernel_time *time, uint64_t ns)
{
	if (ns > LONGEST_UPTIME_NS)
		time->time_ns = ns;
	else
		time->uptime_ns = ns;
}

/* Finds the date among the words. Returns how many of them it has accounted for. */
static size_t read_date(const struct words *words, uint64_t latest_ns, struct kernel_time *time)
{
	for (size_t i = 0; i < words->count; i++) {
		const char *word = words->starts[i];
		const char *colon = memchr(word, ':', strcspn(word, BLANKS));
		const char *end = read_iso_date(word, time);
		struct tm fields;
		uint64_t ns;

		if (!end && colon)
			end = read_iso_date(colon + 1, time);
		if (end) {
			while (i < words->count && words->starts[i] < end)
				i++;
			return i;
		}
		if (calendar_parse_clock(word, &fields, &ns))
			return read_named_date(words, i, latest_ns, time);
		end = i ? NULL : calendar_parse_seconds(word, &ns);
		if (end && end - word > 9 && strchr(BLANKS, *end)) {
			set_seconds(time, ns);
			return 1;
		}
	}
	return 0;
}

static struct words split_words(const char *text, const char *end)
{
	struct words words = { 0 };

	for (text += strspn(text, BLANKS); text < end && words.count < MAX_WORDS;) {
		words.starts[words.count++] = text;
		text += strcspn(text, BLANKS);
		text += strspn(text, BLANKS);
	}
	return words;
}

/* Uptime, a date, the caller, or the time since the previous line. */
static char *strip_brackets(char *text, uint64_t latest_ns, struct kernel_time *time)
{
	char *close;

	while (*text == '[' && (close = memchr(text, ']', strnlen(text, 80)))) {
		char *inside = skip_blanks(text + 1);
		uint64_t ns;
		const char *end = calendar_parse_seconds(inside, &ns);
		struct words words = split_words(inside, close);

		if (end && memchr(inside, '.', (size_t)(end - inside)))
			set_seconds(time, ns);
		else
			read_date(&words, latest_ns, time);
		text = skip_blanks(close + 1 + (close[1] == ':'));
	}
	return text;
}

/* "3,7002,192203018349,-;". Returns NULL if a process wrote the record. */
static char *strip_kmsg(char *text, struct kernel_time *time)
{
	unsigned long long fields[3];
	char *next = text;

	for (size_t i = 0; i < COUNT_OF(fields); i++) {
		if (!isdigit((unsigned char)*next))
			return text;
		fields[i] = strtoull(next, &next, 10);
		if (*next != ',' && *next != ';')
			return text;
		next += *next == ',';
	}
	next = strchr(next, ';');
	if (!next)
		return text;
	time->uptime_ns = min_u64(fields[2], LONGEST_UPTIME_NS / MICROSECOND_NS) * MICROSECOND_NS;
	return fields[0] < 8 ? next + 1 : NULL;
}

/*
 * "<3>" from dmesg -r or the network, "kern  :err   : " from dmesg -x, and "kern:     err: " from
 * talosctl. NULL as above.
 */
static char *strip_priority(char *text)
{
	size_t digits = *text == '<' ? strspn(text + 1, DIGITS) : 0;
	char *level;

	if (digits && text[digits + 1] == '>')
		return small_number(text + 1) < 8 ? text + digits + 2 : NULL;
	if (strncmp(text, "kern", 4) != 0)
		return text;
	level = skip_blanks(text + 4);
	if (*level != ':' || !strchr(level + 1, ':'))
		return text;
	return skip_blanks(strchr(level + 1, ':') + 1);
}

/* The length of the word if it is syslog's tag for the kernel, with RFC 5424's empty fields. */
static size_t kernel_tag_length(const char *word)
{
	static const char *const tags[] = { "kernel: : ",  "kernel: ",      "kernel:\t",
					    "kernel:[",    "kernel - - - ", "kernel[0]: ",
					    "kernel[-]: ", "vmunix: ",      "[kernel] " };

	for (size_t i = 0; i < COUNT_OF(tags); i++)
		if (!strncmp(word, tags[i], strlen(tags[i])))
			return strlen(tags[i]) - 1;
	return 0;
}

/* pdsh, clush and talosctl run dmesg on many nodes, and put "HOST: " before each line. */
static char *strip_node(char *text, struct kernel_line *line)
{
	size_t length = strcspn(text, BLANKS ":[");
	char *rest;

	if (!length || strncmp(text + length, ": ", 2) != 0 || kernel_tag_length(text))
		return text;
	rest = skip_blanks(text + length + 1);
	if (*rest != '[' && strncmp(rest, "kern:", 5) != 0)
		return text;
	snprintf(line->host, sizeof(line->host), "%.*s", (int)length, text);
	return rest;
}

/* Between the date and the tag there may be a zone, the host, and BusyBox's "kern.err". */
static void read_host(const struct words *words, size_t first, struct kernel_line *line)
{
	for (size_t i = first; i < words->count; i++)
		if (strncmp(words->starts[i], "kern.", 5) != 0 && words->starts[i][0] != '<')
			snprintf(line->host, sizeof(line->host), "%.*s",
				 (int)strcspn(words->starts[i], BLANKS), words->starts[i]);
}

/*
 * The first word that ends in a colon is the tag. If that is another program's, its message keeps
 * the tag in front, and so passes for none of the kernel's.
 */
static char *strip_syslog(char *text, uint64_t latest_ns, struct kernel_line *line)
{
	struct words words = split_words(text, text + strlen(text));

	for (size_t i = 0; i < words.count; i++) {
		const char *word = words.starts[i];
		size_t length = kernel_tag_length(word);

		if (length) {
			words.count = i;
			read_host(&words, read_date(&words, latest_ns, &line->time), line);
			return skip_blanks(text + (word - text) + length);
		}
		if (*word == '(' || word[strcspn(word, BLANKS) - 1] == ':')
			break;
	}
	return text;
}

/* grep puts "FILE:" or "LINE:" before a line of dmesg. */
static char *strip_grep(char *text)
{
	char *bracket = memchr(text, '[', strcspn(text, BLANKS));

	if (bracket && bracket > text && bracket[-1] == ':' && !kernel_tag_length(text))
		return bracket;
	return text;
}

bool prefix_strip(char *text, uint64_t latest_ns, struct kernel_line *line)
{
	const char *end;

	*line = (struct kernel_line){ 0 };
	remove_colours(text);
	text = strip_kmsg(text, &line->time);
	text = text ? strip_priority(strip_node(text, line)) : NULL;
	if (!text)
		return false;
	text = strip_brackets(strip_grep(text), latest_ns, &line->time);
	text = strip_syslog(text, latest_ns, line);
	end = read_iso_date(text, &line->time);
	if (end)
		text = skip_blanks(text + (end - text));
	line->message = strip_brackets(text, latest_ns, &line->time);
	unescape(line->message);
	return true;
}
