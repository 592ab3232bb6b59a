/* SPDX-License-Identifier: BSD-2-Clause */
/* What the files of this folder share. */
#pragma once

#include "classad/classad.h"

#define CLASSAD_MAX_BINDINGS 16

enum classad_form {
	FORM_LITERAL,
	FORM_REFERENCE,
	FORM_SELECTION, /* child.name */
	FORM_CALL,
	FORM_LIST,
	FORM_RECORD,
	FORM_MEMBER, /* of a record: name = child */
	FORM_CHOICE,
	FORM_ELVIS,
	FORM_SUBSCRIPT,
	FORM_OR,
	FORM_AND,

	FORM_NOT,
	FORM_COMPLEMENT,
	FORM_PLUS,
	FORM_MINUS,

	FORM_IS,
	FORM_ISNT,
	FORM_EQUAL,
	FORM_UNEQUAL,
	FORM_LESS,
	FORM_LESS_OR_EQUAL,
	FORM_GREATER,
	FORM_GREATER_OR_EQUAL,

	FORM_ADD,
	FORM_SUBTRACT,
	FORM_MULTIPLY,
	FORM_DIVIDE,
	FORM_REMAINDER,

	FORM_BIT_OR,
	FORM_BIT_XOR,
	FORM_BIT_AND,
	FORM_SHIFT_LEFT,
	FORM_SHIFT_RIGHT,
	FORM_SHIFT_UNSIGNED
};

struct classad_node {
	enum classad_form form;
	const char *name;
	struct classad_value literal;
	struct classad_node *child, *sibling;
	struct classad_node *scope; /* the record it is written in; NULL for the ad itself */
};

struct classad_attribute {
	const char *name;
	const char *source;
	unsigned int line;
	struct classad_node *tree; /* once parsed */
};

struct classad {
	char *source;
	struct classad_attribute *attributes; /* sorted by name, each name once */
	size_t attribute_count;
	struct classad_node bindings[CLASSAD_MAX_BINDINGS];
	size_t binding_count;

	struct classad_node *nodes;
	size_t node_count;
	struct text words; /* names and strings from parsed expressions, each terminated */

	int64_t now;
	size_t steps, depth;
	char failure[160]; /* once set, the evaluation unwinds and its value means nothing */
};

#define VALUE_ERROR ((struct classad_value){ .type = CLASSAD_ERROR })
#define VALUE_UNDEFINED ((struct classad_value){ .type = CLASSAD_UNDEFINED })
#define VALUE_BOOLEAN(truth) ((struct classad_value){ CLASSAD_BOOLEAN, .integer = (truth) ? 1 : 0 })
#define VALUE_INTEGER(number) ((struct classad_value){ CLASSAD_INTEGER, .integer = (number) })
#define VALUE_REAL(number) ((struct classad_value){ CLASSAD_REAL, .real = (number) })

static inline bool value_is_number(struct classad_value value)
{
	return value.type >= CLASSAD_BOOLEAN && value.type <= CLASSAD_REAL;
}

static inline double value_as_real(struct classad_value value)
{
	return value.type == CLASSAD_REAL ? value.real : (double)value.integer;
}

/* ad.c */
void classad_fail(struct classad *ad, const char *format, ...) PRINTF_LIKE(2);
bool classad_spend(struct classad *ad, size_t steps);
struct classad_node *classad_find(struct classad *ad, const char *name);

/* parse.c: NULL after a failure. */
struct classad_node *classad_parse(struct classad *ad, const struct classad_attribute *attribute);

/* evaluate.c */
struct classad_value classad_value_of(struct classad *ad, struct classad_node *node);
struct classad_value classad_choose(struct classad *ad, struct classad_node *condition);

/* operators.c */
struct classad_value classad_unary(enum classad_form form, struct classad_value operand);
struct classad_value classad_binary(enum classad_form form, struct classad_value left,
				    struct classad_value right);

/* functions.c */
struct classad_value classad_call(struct classad *ad, const struct classad_node *call);
