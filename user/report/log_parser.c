// SPDX-License-Identifier: BSD-2-Clause
#include "report/log_parser.h"

#include <string.h>
#include <yajl/yajl_parse.h>

#include "report/lines.h"

#define MAX_DEPTH 64

/* What the value being read is part of. */
enum scope {
	SCOPE_IGNORED,
	SCOPE_RECORD,
	SCOPE_VICTIM,
	SCOPE_GROUPS,
	SCOPE_RUNNERS_UP,
	SCOPE_RUNNER_UP,
	SCOPE_SAMPLES,
	SCOPE_SAMPLE,
	SCOPE_SAMPLE_JOBS,
	SCOPE_SAMPLE_JOB,
};

enum field_type {
	FIELD_TEXT,
	FIELD_NUMBER,
	FIELD_REAL,
	FIELD_OBJECT,
	FIELD_LIST,
};

struct field {
	const char *key;
	size_t key_length;
	enum field_type type;
	size_t place; /* an offset, or the scope of an object or list */
};

struct level {
	enum scope scope;
	const struct field *fields; /* NULL in a list */
	void *target;
};

struct log_parser {
	yajl_handle json; /* kept from line to line, unless one goes wrong */
	struct parsed_record record;
	struct level levels[MAX_DEPTH];
	size_t depth;
	bool complete;
	const struct field *field; /* of the last key; NULL if that is unknown */
	size_t strings_used;
	char strings[LINE_MAX_BYTES];
};

// clang-format off
#define NESTED(key, type, scope) { #key, sizeof(#key) - 1, type, scope }
#define FIELD(owner, key) \
	NESTED(key, _Generic(((struct owner *)0)->key, \
			     const char *: FIELD_TEXT, uint64_t: FIELD_NUMBER, double: FIELD_REAL), \
	       offsetof(struct owner, key))
#define OF_RECORD(key) FIELD(parsed_fields, key)
#define OF_JOB(key) FIELD(parsed_job, key)

static const struct field record_fields[] = {
	OF_RECORD(v), OF_RECORD(time), OF_RECORD(node), OF_RECORD(boot_id), OF_RECORD(mono_ns),
	OF_RECORD(event), OF_RECORD(site), OF_RECORD(dry_run), OF_RECORD(domain),
	OF_RECORD(incident), OF_RECORD(limit_bytes), OF_RECORD(unreclaimable_bytes),
	OF_RECORD(trigger), OF_RECORD(policy), OF_RECORD(reason), OF_RECORD(reaction_us),
	OF_RECORD(co_runners), OF_RECORD(oom_id), OF_RECORD(loop), OF_RECORD(loop_count),
	OF_RECORD(count),
	NESTED(victim, FIELD_OBJECT, SCOPE_VICTIM), NESTED(suspect, FIELD_OBJECT, SCOPE_VICTIM),
	NESTED(groups, FIELD_LIST, SCOPE_GROUPS), NESTED(runners_up, FIELD_LIST, SCOPE_RUNNERS_UP),
	NESTED(samples, FIELD_LIST, SCOPE_SAMPLES), { 0 },
};

static const struct field job_fields[] = {
	OF_JOB(pid), OF_JOB(comm), OF_JOB(freed_bytes), OF_JOB(cgroup), OF_JOB(uid), OF_JOB(unit),
	OF_JOB(shield), OF_JOB(priority), OF_JOB(processes), OF_JOB(dependants),
	OF_JOB(faults_per_s), OF_JOB(growth_bytes), OF_JOB(kernel_size_bytes), OF_JOB(share_bytes),
	OF_JOB(age_ms), OF_JOB(cpu_ms), OF_JOB(oom_score_adj), OF_JOB(badness), { 0 },
};

static const struct field sample_fields[] = {
	FIELD(parsed_sample, mono_ns), FIELD(parsed_sample, unreclaimable_bytes),
	NESTED(jobs, FIELD_LIST, SCOPE_SAMPLE_JOBS), { 0 },
};
// clang-format on

bool log_parse_number(const char *text, uint64_t *value)
{
	const char *digit = text;
	double real;
	char *end;

	for (*value = 0; *digit >= '0' && *digit <= '9' && digit - text < 19; digit++)
		*value = *value * 10 + (uint64_t)(*digit - '0');
	if (!*digit)
		return digit > text;
	real = strtod(text, &end);
	*value = 0;
	if (*end || !(real >= 0))
		return false;
	*value = real < 0x1p64 ? (uint64_t)real : UINT64_MAX;
	return true;
}

/* A value and its terminator are never longer than its JSON and the separator after that. */
static const char *copy_text(struct log_parser *parser, const char *text, size_t length, bool keep)
{
	char *copy = parser->strings + parser->strings_used;

	if (length >= sizeof(parser->strings) - parser->strings_used)
		return "";
	memcpy(copy, text, length);
	copy[length] = '\0';
	if (keep)
		parser->strings_used += length + 1;
	return copy;
}

static int on_scalar(void *context, const char *text, size_t length)
{
	struct log_parser *parser = context;
	const struct field *field = parser->field;
	const struct level *level;
	void *place;

	if (!parser->depth)
		return false;
	level = &parser->levels[parser->depth - 1];
	if (level->scope == SCOPE_GROUPS)
		ARRAY_ADD(parser->record.groups, copy_text(parser, text, length, true));
	if (!level->fields || !field || field->type >= FIELD_OBJECT)
		return true;
	place = (char *)level->target + field->place;
	text = copy_text(parser, text, length, field->type == FIELD_TEXT);
	if (field->type == FIELD_TEXT)
		*(const char **)place = text;
	else if (field->type == FIELD_NUMBER)
		log_parse_number(text, place);
	else
		*(double *)place = strtod(text, NULL);
	return true;
}

static int on_string(void *context, const unsigned char *text, size_t length)
{
	return on_scalar(context, (const char *)text, length);
}

static int on_boolean(void *context, int value)
{
	return value ? on_scalar(context, "true", 4) : on_scalar(context, "false", 5);
}

static int on_key(void *context, const unsigned char *key, size_t length)
{
	struct log_parser *parser = context;
	const struct field *field = parser->levels[parser->depth - 1].fields;

	for (; field && field->key; field++) {
		if (field->key_length == length && field->key[0] == (char)key[0] &&
		    !memcmp(field->key, key, length)) {
			parser->field = field;
			return true;
		}
	}
	parser->field = NULL;
	return true;
}

static enum scope scope_of_key(const struct log_parser *parser, enum field_type type)
{
	const struct field *field = parser->field;

	if (parser->levels[parser->depth - 1].fields && field && field->type == type)
		return (enum scope)field->place;
	return SCOPE_IGNORED;
}

static struct level begin_object(struct log_parser *parser)
{
	struct parsed_record *record = &parser->record;

	if (!parser->depth)
		return (struct level){ SCOPE_RECORD, record_fields, &record->fields };
	switch (parser->levels[parser->depth - 1].scope) {
	case SCOPE_RUNNERS_UP:
		if (record->runners_up.count == LOG_MAX_CANDIDATES - 1)
			break;
		ARRAY_ADD(record->runners_up, (struct parsed_job){ 0 });
		return (struct level){ SCOPE_RUNNER_UP, job_fields,
				       &record->runners_up.items[record->runners_up.count - 1] };
	case SCOPE_SAMPLES:
		ARRAY_ADD(record->samples,
			  (struct parsed_sample){ .first_job = record->sample_jobs.count });
		return (struct level){ SCOPE_SAMPLE, sample_fields,
				       &record->samples.items[record->samples.count - 1] };
	case SCOPE_SAMPLE_JOBS:
		ARRAY_ADD(record->sample_jobs, (struct parsed_job){ 0 });
		return (struct level){ SCOPE_SAMPLE_JOB, job_fields,
				       &record->sample_jobs.items[record->sample_jobs.count - 1] };
	default:
		if (scope_of_key(parser, FIELD_OBJECT) == SCOPE_VICTIM)
			return (struct level){ SCOPE_VICTIM, job_fields, &record->victim };
	}
	return (struct level){ .scope = SCOPE_IGNORED };
}

static int on_object(void *context)
{
	struct log_parser *parser = context;

	if (parser->complete || parser->depth == MAX_DEPTH)
		return false;
	parser->levels[parser->depth] = begin_object(parser);
	parser->depth++;
	return true;
}

static int on_list(void *context)
{
	struct log_parser *parser = context;

	if (!parser->depth || parser->depth == MAX_DEPTH)
		return false;
	parser->levels[parser->depth] = (struct level){ .scope = scope_of_key(parser, FIELD_LIST) };
	parser->depth++;
	return true;
}

static int on_end(void *context)
{
	struct log_parser *parser = context;

	parser->complete = --parser->depth == 0;
	return true;
}

static void restart_json(struct log_parser *parser)
{
	static const yajl_callbacks callbacks = {
		.yajl_boolean = on_boolean,
		.yajl_number = on_scalar,
		.yajl_string = on_string,
		.yajl_start_map = on_object,
		.yajl_map_key = on_key,
		.yajl_end_map = on_end,
		.yajl_start_array = on_list,
		.yajl_end_array = on_end,
	};

	if (parser->json)
		yajl_free(parser->json);
	parser->json = yajl_alloc(&callbacks, NULL, parser);
	if (!parser->json)
		memory_exhausted();
	yajl_config(parser->json, yajl_allow_multiple_values, 1);
	/* A name cut in the middle of a character is still a name; every writer escapes it. */
	yajl_config(parser->json, yajl_dont_validate_strings, 1);
}

struct log_parser *log_parser_new(void)
{
	struct log_parser *parser = memory_zeroed(1, sizeof(*parser));

	restart_json(parser);
	return parser;
}

void log_parser_free(struct log_parser *parser)
{
	yajl_free(parser->json);
	free(parser->record.runners_up.items);
	free(parser->record.groups.items);
	free(parser->record.samples.items);
	free(parser->record.sample_jobs.items);
	free(parser);
}

static bool feed(struct log_parser *parser, const char *text, size_t length)
{
	return yajl_parse(parser->json, (const unsigned char *)text, length) == yajl_status_ok;
}

const struct parsed_record *log_parser_parse(struct log_parser *parser, const char *line,
					     size_t length)
{
	struct parsed_record *record = &parser->record;

	if (!length || length > LINE_MAX_BYTES || line[0] != '{')
		return NULL;
	record->fields = (struct parsed_fields){ 0 };
	record->victim = (struct parsed_job){ 0 };
	record->runners_up.count = record->groups.count = 0;
	record->samples.count = record->sample_jobs.count = 0;
	parser->depth = parser->strings_used = 0;
	parser->complete = false;

	/* The newline ends whatever token follows the object, so none leaks into the next line. */
	if (feed(parser, line, length) && parser->complete && feed(parser, "\n", 1))
		return record;
	restart_json(parser);
	return NULL;
}
