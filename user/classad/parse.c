// SPDX-License-Identifier: BSD-2-Clause
/* Recursive descent over one line. Every function returns NULL once the ad has failed. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "classad/tree.h"

#define DIGITS "0123456789"

struct parser {
	struct classad *ad;
	const struct classad_attribute *attribute;
	const char *at;
	struct classad_node *scope;
	size_t depth;
};

/* Longer spellings come before their prefixes. A higher level binds tighter. */
static const struct infix {
	const char *spelling;
	enum classad_form form;
	int level;
} infixes[] = {
	{ "||", FORM_OR, 1 },
	{ "&&", FORM_AND, 2 },
	{ "|", FORM_BIT_OR, 3 },
	{ "^", FORM_BIT_XOR, 4 },
	{ "&", FORM_BIT_AND, 5 },
	{ "==", FORM_EQUAL, 6 },
	{ "!=", FORM_UNEQUAL, 6 },
	{ "=?=", FORM_IS, 6 },
	{ "=!=", FORM_ISNT, 6 },
	{ "isnt", FORM_ISNT, 6 },
	{ "is", FORM_IS, 6 },
	{ ">>>", FORM_SHIFT_UNSIGNED, 8 },
	{ ">>", FORM_SHIFT_RIGHT, 8 },
	{ "<<", FORM_SHIFT_LEFT, 8 },
	{ "<=", FORM_LESS_OR_EQUAL, 7 },
	{ "<", FORM_LESS, 7 },
	{ ">=", FORM_GREATER_OR_EQUAL, 7 },
	{ ">", FORM_GREATER, 7 },
	{ "+", FORM_ADD, 9 },
	{ "-", FORM_SUBTRACT, 9 },
	{ "*", FORM_MULTIPLY, 10 },
	{ "/", FORM_DIVIDE, 10 },
	{ "%", FORM_REMAINDER, 10 },
};

static struct classad_node *parse_expression(struct parser *parser);
static struct classad_node *parse_unary(struct parser *parser);

static void *fail(struct parser *parser, const char *what)
{
	classad_fail(parser->ad, "line %u (%.40s) %s", parser->attribute->line,
		     parser->attribute->name, what);
	return NULL;
}

static bool is_name_character(char character)
{
	return isalnum((unsigned char)character) || character == '_';
}

static void skip_blanks(struct parser *parser)
{
	const char *end;

	for (;;) {
		parser->at += strspn(parser->at, " \t");
		if (!strncmp(parser->at, "//", 2))
			parser->at += strlen(parser->at);
		if (strncmp(parser->at, "/*", 2) != 0)
			return;
		end = strstr(parser->at + 2, "*/");
		if (!end) {
			fail(parser, "has an open comment");
			parser->at += strlen(parser->at);
			return;
		}
		parser->at = end + 2;
	}
}

static bool sees(struct parser *parser, const char *spelling)
{
	size_t length = strlen(spelling);

	skip_blanks(parser);
	return !*parser->ad->failure && !strncasecmp(parser->at, spelling, length) &&
	       !(is_name_character(*spelling) && is_name_character(parser->at[length]));
}

static bool takes(struct parser *parser, const char *spelling)
{
	if (!sees(parser, spelling))
		return false;
	parser->at += strlen(spelling);
	return true;
}

static bool expect(struct parser *parser, const char *spelling)
{
	return takes(parser, spelling) || fail(parser, "lacks a bracket or a separator");
}

static struct classad_node *make(struct parser *parser, enum classad_form form,
				 struct classad_node *first, struct classad_node *second)
{
	struct classad *ad = parser->ad;

	if (*ad->failure)
		return NULL;
	if (ad->node_count == CLASSAD_MAX_NODES)
		return fail(parser, "has too many terms");
	if (first)
		first->sibling = second;
	ad->nodes[ad->node_count] =
		(struct classad_node){ .form = form, .child = first, .scope = parser->scope };
	return &ad->nodes[ad->node_count++];
}

static struct classad_node *make_named(struct parser *parser, enum classad_form form,
				       const char *name, struct classad_node *child)
{
	struct classad_node *node = make(parser, form, child, NULL);

	if (node)
		node->name = name;
	return node;
}

static struct classad_node *make_literal(struct parser *parser, struct classad_value value)
{
	struct classad_node *node = make(parser, FORM_LITERAL, NULL, NULL);

	if (node)
		node->literal = value;
	return node;
}

static const char *end_word(struct parser *parser, const char *word)
{
	text_append(&parser->ad->words, "", 1);
	return parser->ad->words.overflowed ? fail(parser, "has too many terms") : word;
}

/* In this format a backslash escapes only a quote, and not the one that ends the line. */
static const char *take_quoted(struct parser *parser)
{
	struct text *words = &parser->ad->words;
	const char *word = words->chars + words->length, *at = parser->at;
	char quote = *at++;

	for (; *at != quote; at++) {
		if (!*at)
			return fail(parser, "has an open quote");
		if (*at == '\\' && at[1] == quote && at[2 + strspn(at + 2, " \t")])
			at++;
		text_append(words, at, 1);
	}
	parser->at = at + 1;
	return end_word(parser, word);
}

static const char *take_name(struct parser *parser)
{
	struct text *words = &parser->ad->words;
	const char *word = words->chars + words->length;

	if (sees(parser, "'"))
		return take_quoted(parser);
	if (!is_name_character(*parser->at) || isdigit((unsigned char)*parser->at))
		return fail(parser, "lacks a name or a value");
	while (is_name_character(*parser->at))
		text_append(words, parser->at++, 1);
	return end_word(parser, word);
}

static struct classad_node *parse_number(struct parser *parser)
{
	char after_digits = parser->at[strspn(parser->at, DIGITS)], *end;
	struct classad_value value;

	errno = 0;
	if (after_digits == '.' || tolower((unsigned char)after_digits) == 'e')
		value = VALUE_REAL(strtod(parser->at, &end));
	else
		value = VALUE_INTEGER(strtoll(parser->at, &end, 10));
	parser->at = end;
	if (errno)
		return fail(parser, "has a number out of range");
	return make_literal(parser, value);
}

static struct classad_node *parse_items(struct parser *parser, struct classad_node *node,
					const char *closer)
{
	struct classad_node **tail;

	if (!node || takes(parser, closer))
		return node;
	for (tail = &node->child; (*tail = parse_expression(parser)) && takes(parser, ",");)
		tail = &(*tail)->sibling;
	return expect(parser, closer) ? node : NULL;
}

static struct classad_node *parse_record(struct parser *parser)
{
	struct classad_node *record = make(parser, FORM_RECORD, NULL, NULL), *member;
	const char *name;

	if (!record)
		return NULL;
	parser->scope = record;
	while (!sees(parser, "]") && (name = take_name(parser)) && expect(parser, "=") &&
	       (member = make_named(parser, FORM_MEMBER, name, parse_expression(parser)))) {
		/* Last first, so that a repeated name finds its later value. */
		member->sibling = record->child;
		record->child = member;
		if (!takes(parser, ";"))
			break;
	}
	parser->scope = record->scope;
	return expect(parser, "]") ? record : NULL;
}

static struct classad_node *parse_word(struct parser *parser)
{
	struct classad_node *reference;
	const char *name;

	if (takes(parser, "true"))
		return make_literal(parser, VALUE_BOOLEAN(true));
	if (takes(parser, "false"))
		return make_literal(parser, VALUE_BOOLEAN(false));
	if (takes(parser, "undefined"))
		return make_literal(parser, VALUE_UNDEFINED);
	if (takes(parser, "error"))
		return make_literal(parser, VALUE_ERROR);
	if (takes(parser, ".") || (takes(parser, "my") && expect(parser, "."))) {
		reference = make_named(parser, FORM_REFERENCE, take_name(parser), NULL);
		if (reference)
			reference->scope = NULL;
		return reference;
	}
	name = take_name(parser);
	if (takes(parser, "("))
		return parse_items(parser, make_named(parser, FORM_CALL, name, NULL), ")");
	return make_named(parser, FORM_REFERENCE, name, NULL);
}

static struct classad_node *parse_primary(struct parser *parser)
{
	struct classad_node *node;

	if (takes(parser, "(")) {
		node = parse_expression(parser);
		return expect(parser, ")") ? node : NULL;
	}
	if (takes(parser, "{"))
		return parse_items(parser, make(parser, FORM_LIST, NULL, NULL), "}");
	if (takes(parser, "["))
		return parse_record(parser);
	if (sees(parser, "\""))
		return make_literal(
			parser,
			(struct classad_value){ CLASSAD_STRING, .string = take_quoted(parser) });
	if (isdigit((unsigned char)parser->at[*parser->at == '.']))
		return parse_number(parser);
	return parse_word(parser);
}

static struct classad_node *parse_postfix(struct parser *parser)
{
	struct classad_node *node = parse_primary(parser);

	while (node) {
		if (takes(parser, "?:"))
			return make(parser, FORM_ELVIS, node, parse_unary(parser));
		if (takes(parser, "[")) {
			node = make(parser, FORM_SUBSCRIPT, node, parse_expression(parser));
			expect(parser, "]");
		} else if (takes(parser, ".")) {
			node = make_named(parser, FORM_SELECTION, take_name(parser), node);
		} else {
			break;
		}
	}
	return node;
}

static struct classad_node *nested(struct parser *parser,
				   struct classad_node *(*parse)(struct parser *))
{
	struct classad_node *node;

	if (parser->depth == CLASSAD_MAX_DEPTH)
		return fail(parser, "is nested too deeply");
	parser->depth++;
	node = parse(parser);
	parser->depth--;
	return node;
}

static struct classad_node *parse_unary(struct parser *parser)
{
	static const struct infix prefixes[] = {
		{ "!", FORM_NOT, 0 },
		{ "~", FORM_COMPLEMENT, 0 },
		{ "+", FORM_PLUS, 0 },
		{ "-", FORM_MINUS, 0 },
	};

	for (size_t i = 0; i < COUNT_OF(prefixes); i++)
		if (takes(parser, prefixes[i].spelling))
			return make(parser, prefixes[i].form, nested(parser, parse_unary), NULL);
	return nested(parser, parse_postfix);
}

static const struct infix *next_infix(struct parser *parser)
{
	for (size_t i = 0; i < COUNT_OF(infixes); i++)
		if (sees(parser, infixes[i].spelling))
			return &infixes[i];
	return NULL;
}

static struct classad_node *parse_binary(struct parser *parser, int level)
{
	struct classad_node *node = parse_unary(parser);
	const struct infix *infix;

	while (node && (infix = next_infix(parser)) && infix->level >= level) {
		parser->at += strlen(infix->spelling);
		node = make(parser, infix->form, node, parse_binary(parser, infix->level + 1));
	}
	return node;
}

static struct classad_node *parse_expression(struct parser *parser)
{
	struct classad_node *condition = parse_binary(parser, 1), *yes;

	if (!condition || !takes(parser, "?"))
		return condition;
	/* With a blank inside it, HTCondor lets the Elvis operator bind as loosely as a choice. */
	if (takes(parser, ":"))
		return make(parser, FORM_ELVIS, condition, nested(parser, parse_expression));
	yes = nested(parser, parse_expression);
	if (!yes || !expect(parser, ":"))
		return NULL;
	yes->sibling = nested(parser, parse_expression);
	return make(parser, FORM_CHOICE, condition, yes);
}

struct classad_node *classad_parse(struct classad *ad, const struct classad_attribute *attribute)
{
	struct parser parser = { .ad = ad, .attribute = attribute, .at = attribute->source };
	struct classad_node *tree = parse_expression(&parser);

	skip_blanks(&parser);
	if (*parser.at)
		fail(&parser, "goes on after its expression");
	return *ad->failure ? NULL : tree;
}
