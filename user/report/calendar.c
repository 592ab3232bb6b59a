// SPDX-License-Identifier: BSD-2-Clause
#include "report/calendar.h"

#include <ctype.h>
#include <string.h>

#define LAST_YEAR 2261
#define MAX_SECONDS 9000000000ULL

static bool in_range(const struct tm *fields)
{
	return fields->tm_year >= 70 && fields->tm_year <= LAST_YEAR - 1900 &&
	       fields->tm_mon >= 0 && fields->tm_mon < 12 && fields->tm_mday >= 1 &&
	       fields->tm_mday <= 31 && fields->tm_hour < 24 && fields->tm_min < 60 &&
	       fields->tm_sec <= 60;
}

static uint64_t from_seconds(time_t seconds)
{
	return seconds > 0 ? (uint64_t)seconds * SECOND_NS : 0;
}

uint64_t calendar_from_utc(struct tm fields)
{
	return in_range(&fields) ? from_seconds(timegm(&fields)) : 0;
}

uint64_t calendar_from_local(struct tm fields)
{
	fields.tm_isdst = -1;
	return in_range(&fields) ? from_seconds(mktime(&fields)) : 0;
}

/* Reads `count` digits and then one of `separators`, if there are any. NULL passes through. */
static const char *parse_field(const char *text, int count, const char *separators, int *value)
{
	if (!text)
		return NULL;
	for (*value = 0; count; count--, text++) {
		if (!isdigit((unsigned char)*text))
			return NULL;
		*value = *value * 10 + *text - '0';
	}
	if (!separators)
		return text;
	return *text && strchr(separators, *text) ? text + 1 : NULL;
}

static const char *parse_fraction(const char *text, uint64_t *fraction_ns)
{
	*fraction_ns = 0;
	if (!text || (*text != '.' && *text != ',') || !isdigit((unsigned char)text[1]))
		return text;
	for (uint64_t scale = SECOND_NS / 10; isdigit((unsigned char)*++text); scale /= 10)
		*fraction_ns += scale * (uint64_t)(*text - '0');
	return text;
}

const char *calendar_parse_clock(const char *text, struct tm *fields, uint64_t *fraction_ns)
{
	text = parse_field(text, 2, ":", &fields->tm_hour);
	text = parse_field(text, 2, ":", &fields->tm_min);
	return parse_fraction(parse_field(text, 2, NULL, &fields->tm_sec), fraction_ns);
}

const char *calendar_parse_seconds(const char *text, uint64_t *ns)
{
	uint64_t seconds = 0;

	if (!isdigit((unsigned char)*text))
		return NULL;
	for (; isdigit((unsigned char)*text); text++) {
		seconds = seconds * 10 + (uint64_t)(*text - '0');
		if (seconds > MAX_SECONDS)
			return NULL;
	}
	text = parse_fraction(text, ns);
	*ns += seconds * SECOND_NS;
	return text;
}

/* Returns NULL if no zone starts here. */
static const char *parse_zone(const char *text, int64_t *east_ns)
{
	const char *end;
	int minutes = 0;
	int hours = 0;

	*east_ns = 0;
	if (*text == 'Z' || *text == 'z')
		return text + 1;
	if (!strncmp(text, " UTC", 4))
		return text + 4;
	if (*text != '+' && *text != '-')
		return NULL;
	end = parse_field(text + 1, 2, NULL, &hours);
	if (end)
		end = parse_field(end + (*end == ':'), 2, NULL, &minutes) ?: end;
	*east_ns = (*text == '-' ? -60LL : 60LL) * (hours * 60 + minutes) * (int64_t)SECOND_NS;
	return end;
}

const char *calendar_parse_iso(const char *text, uint64_t *time_ns)
{
	struct tm fields = { 0 };
	uint64_t fraction_ns;
	const char *zone_end;
	int64_t east_ns;

	text = parse_field(text, 4, "-/", &fields.tm_year);
	text = parse_field(text, 2, "-/", &fields.tm_mon);
	text = parse_field(text, 2, "Tt ", &fields.tm_mday);
	text = calendar_parse_clock(text, &fields, &fraction_ns);
	if (!text)
		return NULL;
	fields.tm_year -= 1900;
	fields.tm_mon--;
	if (!in_range(&fields))
		return NULL;
	zone_end = parse_zone(text, &east_ns);
	*time_ns =
		(zone_end ? calendar_from_utc(fields) : calendar_from_local(fields)) + fraction_ns;
	if (zone_end)
		*time_ns = east_ns < 0 ? *time_ns + (uint64_t)-east_ns
				       : minus_u64(*time_ns, (uint64_t)east_ns);
	return zone_end ?: text;
}
