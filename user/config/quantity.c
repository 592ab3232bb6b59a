// SPDX-License-Identifier: BSD-2-Clause
#include "config/quantity.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "config/problem.h"

#define DIGITS "0123456789"
#define BLANKS " \t"

/* Far past any real value, and far enough from 2^64 for sums of them to be safe. */
#define LARGEST 0x1p60L

struct unit {
	uint64_t size;
	const char *spellings[8];
};

struct scale {
	const char *examples;
	uint64_t bare_size;
	struct unit units[8]; /* from the largest down to one of size 1 */
};

static const struct scale sizes = {
	"a size such as 512M or 1.5 GiB",
	1,
	{
		{ 1024 * GIB, { "TiB", "T", "Ti", "TB", "terabyte", "terabytes" } },
		{ GIB, { "GiB", "G", "Gi", "GB", "gigabyte", "gigabytes" } },
		{ MIB, { "MiB", "M", "Mi", "MB", "megabyte", "megabytes" } },
		{ KIB, { "KiB", "K", "Ki", "KB", "kilobyte", "kilobytes" } },
		{ 1, { "B", "byte", "bytes" } },
	},
};

static const struct scale durations = {
	"a duration such as 500ms, 2 s or 1min 30s",
	SECOND_NS,
	{
		{ 86400 * SECOND_NS, { "d", "day", "days" } },
		{ 3600 * SECOND_NS, { "h", "hr", "hrs", "hour", "hours" } },
		{ 60 * SECOND_NS, { "min", "m", "mins", "minute", "minutes" } },
		{ SECOND_NS, { "s", "sec", "secs", "second", "seconds" } },
		{ MILLISECOND_NS, { "ms", "msec", "millisecond", "milliseconds" } },
		{ MICROSECOND_NS, { "us", "usec", "microsecond", "microseconds" } },
		{ 1, { "ns", "nsec" } },
	},
};

/* Not strtold(), which also reads "inf" and "0x10", and follows the locale. */
static bool take_number(const char **cursor, long double *number)
{
	const char *next = *cursor + strspn(*cursor, BLANKS);
	long double divisor = 1;
	size_t digits = 0;

	for (*number = 0; isdigit((unsigned char)*next); digits++)
		*number = *number * 10 + (*next++ - '0');
	if (*next == '.') {
		for (next++; isdigit((unsigned char)*next); digits++) {
			*number = *number * 10 + (*next++ - '0');
			divisor *= 10;
		}
	}
	*number /= divisor;
	*cursor = next + strspn(next, BLANKS);
	return digits && digits < 100;
}

/* Returns the unit's size; 0 if there is no such unit. */
static uint64_t take_unit(const char **cursor, const struct scale *scale)
{
	const char *word = *cursor;
	size_t length = strcspn(word, DIGITS BLANKS ".");

	*cursor += length + strspn(word + length, BLANKS);
	for (const struct unit *unit = scale->units; unit->size; unit++)
		for (const char *const *spelling = unit->spellings; *spelling; spelling++)
			if (strlen(*spelling) == length && !strncasecmp(*spelling, word, length))
				return unit->size;
	return 0;
}

static int refuse_quantity(const char *typed, const char *examples, struct text *problem)
{
	if (strchr(typed, ','))
		return REFUSE(
			problem,
			"the comma in %s is ambiguous; write a decimal point, and no thousands separator",
			QUOTED(typed));
	if (typed[0] == '-')
		return REFUSE(problem, "%s is negative", QUOTED(typed));
	return REFUSE(problem, "%s is not %s", QUOTED(typed), examples);
}

/* A bare number, or terms in ever smaller units. */
static int parse(const char *typed, const struct scale *scale, uint64_t *value,
		 struct text *problem)
{
	uint64_t previous_size = UINT64_MAX, size;
	const char *cursor = typed;
	long double total = 0, number;

	do {
		if (!take_number(&cursor, &number))
			return refuse_quantity(typed, scale->examples, problem);
		size = !*cursor && previous_size == UINT64_MAX ? scale->bare_size
							       : take_unit(&cursor, scale);
		if (!size || size >= previous_size)
			return refuse_quantity(typed, scale->examples, problem);
		total += number * size;
		previous_size = size;
	} while (*cursor);
	if (total > LARGEST)
		return REFUSE(problem, "%s is too large", QUOTED(typed));
	*value = (uint64_t)(total + 0.5L);
	return 0;
}

int quantity_parse_size(const char *typed, uint64_t *bytes, struct text *problem)
{
	return parse(typed, &sizes, bytes, problem);
}

int quantity_parse_duration(const char *typed, uint64_t *ns, struct text *problem)
{
	return parse(typed, &durations, ns, problem);
}

int quantity_parse_amount(const char *typed, struct amount *amount, struct text *problem)
{
	const char *cursor = typed;
	long double percent;

	*amount = (struct amount){ 0 };
	if (!strchr(typed, '%'))
		return quantity_parse_size(typed, &amount->bytes, problem);
	if (!take_number(&cursor, &percent) || strcmp(cursor, "%") != 0)
		return refuse_quantity(typed, "a percentage such as 90%", problem);
	if (percent > 100)
		return REFUSE(problem, "%s is more than 100%%", QUOTED(typed));
	/* In millionths of a percent, so that it prints as it was typed. */
	amount->percent = (double)(uint64_t)(percent * 1e6L + 0.5L) / 1e6;
	return 0;
}

bool quantity_parse_count(const char *typed, uint32_t largest, uint32_t *count)
{
	unsigned long long value = strtoull(typed, NULL, 10);

	if (!*typed || typed[strspn(typed, DIGITS)] || value > largest)
		return false;
	*count = (uint32_t)value;
	return true;
}

static void add_exact(struct text *text, uint64_t value, const struct scale *scale)
{
	const struct unit *unit = scale->units;

	while (value ? value % unit->size : unit->size != scale->bare_size)
		unit++;
	text_addf(text, "%" PRIu64 " %s", value / unit->size, unit->spellings[0]);
}

void quantity_add_exact_size(struct text *text, uint64_t bytes)
{
	add_exact(text, bytes, &sizes);
}

void quantity_add_exact_duration(struct text *text, uint64_t ns)
{
	add_exact(text, ns, &durations);
}
