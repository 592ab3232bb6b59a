// SPDX-License-Identifier: BSD-2-Clause
/* An ad's lines, and its attributes by name. */
#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "classad/tree.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BLANKS " \t"
#define SHORTEST_LINE_BYTES 2

void classad_fail(struct classad *ad, const char *format, ...)
{
	va_list arguments;

	if (*ad->failure)
		return;
	va_start(arguments, format);
	vsnprintf(ad->failure, sizeof(ad->failure), format, arguments);
	va_end(arguments);
}

bool classad_spend(struct classad *ad, size_t steps)
{
	ad->steps += steps;
	if (ad->steps > CLASSAD_MAX_STEPS)
		classad_fail(ad, "it takes more than %d steps to evaluate", CLASSAD_MAX_STEPS);
	return !*ad->failure;
}

static int compare_names(const void *a, const void *b)
{
	return strcasecmp(((const struct classad_attribute *)a)->name,
			  ((const struct classad_attribute *)b)->name);
}

static int compare_names_then_lines(const void *a, const void *b)
{
	return compare_names(a, b)
		       ?: (int)((const struct classad_attribute *)a)->line -
				  (int)((const struct classad_attribute *)b)->line;
}

static bool add_line(struct classad *ad, char *line, unsigned int number)
{
	char *name = line + strspn(line, BLANKS), *end = name, *equals;

	if (!*name || *name == '#')
		return true;
	while (isalnum((unsigned char)*end) || *end == '_')
		end++;
	equals = end + strspn(end, BLANKS);
	if (end == name || *equals != '=') {
		classad_fail(ad, "line %u is not 'Name = expression', as condor_q -long prints",
			     number);
		return false;
	}
	*end = '\0';
	ad->attributes[ad->attribute_count++] =
		(struct classad_attribute){ .name = name, .source = equals + 1, .line = number };
	return true;
}

/* Of two lines with one name the later counts, as in HTCondor. */
static void index_attributes(struct classad *ad)
{
	size_t kept = 0;

	qsort(ad->attributes, ad->attribute_count, sizeof(*ad->attributes),
	      compare_names_then_lines);
	for (size_t i = 0; i < ad->attribute_count; i++) {
		if (kept && !compare_names(&ad->attributes[kept - 1], &ad->attributes[i])) {
			if (!strcasecmp(ad->attributes[i].name, "ProcId"))
				classad_fail(ad,
					     "line %u belongs to a second job; give one job's ad",
					     ad->attributes[i].line);
			kept--;
		}
		ad->attributes[kept++] = ad->attributes[i];
	}
	ad->attribute_count = kept;
	if (!kept)
		classad_fail(ad, "it holds no attribute");
}

static void read_lines(struct classad *ad, const char *bytes, size_t length)
{
	/* A word takes its source and a terminator, but a broken line is parsed at each use. */
	size_t word_bytes = 2 * CLASSAD_MAX_BYTES;
	unsigned int number = 1;
	char *lines;

	ad->source = strndup(bytes, length);
	ad->attributes = calloc(length / SHORTEST_LINE_BYTES + 1, sizeof(*ad->attributes));
	ad->nodes = reallocarray(NULL, CLASSAD_MAX_NODES, sizeof(*ad->nodes));
	ad->words.chars = malloc(word_bytes);
	if (!ad->source || !ad->attributes || !ad->nodes || !ad->words.chars) {
		classad_fail(ad, "%s", strerror(ENOMEM));
		return;
	}
	ad->words = text_in(ad->words.chars, word_bytes);
	lines = ad->source;
	for (char *at = lines; (at = strchr(at, '\r')); at++)
		*at = at[1] == '\n' ? ' ' : '\n';
	if (!strncmp(lines, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		lines += strlen(BYTE_ORDER_MARK);
	while (lines && add_line(ad, strsep(&lines, "\n"), number))
		number++;
	index_attributes(ad);
}

struct classad *classad_read(const char *bytes, size_t length, struct text *problem)
{
	struct classad *ad = calloc(1, sizeof(*ad));

	if (!ad) {
		text_add(problem, strerror(ENOMEM));
		return NULL;
	}
	ad->now = time(NULL);
	if (length > CLASSAD_MAX_BYTES)
		classad_fail(ad, "it is larger than %s", SIZE_TEXT(CLASSAD_MAX_BYTES));
	else if (memchr(bytes, '\0', length))
		classad_fail(ad, "it holds zero bytes, so it is not UTF-8 text");
	else
		read_lines(ad, bytes, length);
	if (!*ad->failure)
		return ad;
	text_add(problem, ad->failure);
	classad_free(ad);
	return NULL;
}

void classad_free(struct classad *ad)
{
	if (!ad)
		return;
	free(ad->source);
	free(ad->attributes);
	free(ad->nodes);
	free(ad->words.chars);
	free(ad);
}

static struct classad_node *find_binding(struct classad *ad, const char *name)
{
	for (size_t i = 0; i < ad->binding_count; i++)
		if (!strcasecmp(ad->bindings[i].name, name))
			return &ad->bindings[i];
	return NULL;
}

int classad_bind(struct classad *ad, const char *name, int64_t integer)
{
	struct classad_node *binding = find_binding(ad, name);

	if (!binding && ad->binding_count == CLASSAD_MAX_BINDINGS)
		return -ENOSPC;
	binding = binding ?: &ad->bindings[ad->binding_count++];
	*binding = (struct classad_node){ FORM_LITERAL, name, .literal = VALUE_INTEGER(integer) };
	return 0;
}

struct classad_node *classad_find(struct classad *ad, const char *name)
{
	struct classad_attribute key = { .name = name }, *attribute;
	struct classad_node *binding = find_binding(ad, name);

	if (binding)
		return binding;
	attribute = bsearch(&key, ad->attributes, ad->attribute_count, sizeof(key), compare_names);
	if (attribute && !attribute->tree)
		attribute->tree = classad_parse(ad, attribute);
	return attribute ? attribute->tree : NULL;
}

bool classad_has_formula(struct classad *ad, const char *name)
{
	const struct classad_node *tree;

	*ad->failure = '\0';
	tree = classad_find(ad, name);
	return tree && tree->form != FORM_LITERAL;
}

int classad_evaluate(struct classad *ad, const char *name, struct classad_value *value,
		     struct text *problem)
{
	struct classad_node reference = { FORM_REFERENCE, .name = name };

	*ad->failure = '\0';
	*value = classad_value_of(ad, &reference);
	text_add(problem, ad->failure);
	return *ad->failure ? -EINVAL : 0;
}
