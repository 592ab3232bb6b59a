// SPDX-License-Identifier: BSD-2-Clause
/* Names, and the forms that evaluate only some of their operands. */
#include <string.h>

#include "classad/tree.h"

/* A step is about as long as comparing this much text. */
#define BYTES_PER_STEP 16

bool classad_is_true(struct classad_value value)
{
	return value_is_number(value) && value_as_real(value) != 0;
}

static struct classad_node *find_member(struct classad *ad, const struct classad_node *record,
					const char *name)
{
	size_t steps = 1 + strlen(name) / BYTES_PER_STEP;

	for (struct classad_node *member = record->child; member && classad_spend(ad, steps);
	     member = member->sibling)
		if (!strcasecmp(member->name, name))
			return member->child;
	return NULL;
}

static struct classad_value look_up(struct classad *ad, const struct classad_node *scope,
				    const char *name)
{
	struct classad_node *found = NULL;

	for (; scope && !found; scope = scope->scope)
		found = find_member(ad, scope, name);
	if (!found && classad_spend(ad, 1 + strlen(name) / BYTES_PER_STEP))
		found = classad_find(ad, name);
	if (found)
		return classad_value_of(ad, found);
	return strcasecmp(name, "CurrentTime") ? VALUE_UNDEFINED : VALUE_INTEGER(ad->now);
}

static struct classad_value select_from(struct classad *ad, const struct classad_node *node)
{
	struct classad_value record = classad_value_of(ad, node->child);

	if (record.type == CLASSAD_RECORD)
		return look_up(ad, record.node, node->name);
	if (record.type == CLASSAD_LIST)
		classad_fail(ad, "it selects from a list, which oomward does not evaluate");
	return record.type == CLASSAD_UNDEFINED ? record : VALUE_ERROR;
}

static struct classad_value subscript(struct classad *ad, const struct classad_node *node)
{
	struct classad_value whole = classad_value_of(ad, node->child);
	struct classad_value index = classad_value_of(ad, node->child->sibling);
	struct classad_node *item;

	if (whole.type == CLASSAD_RECORD && index.type == CLASSAD_STRING) {
		item = find_member(ad, whole.node, index.string);
		return item ? classad_value_of(ad, item) : VALUE_UNDEFINED;
	}
	if (whole.type != CLASSAD_LIST || index.type != CLASSAD_INTEGER)
		return classad_binary(FORM_SUBSCRIPT, whole, index);
	/* HTCondor looks at the low 32 bits only. */
	item = whole.node->child;
	for (uint32_t left = (uint32_t)index.integer; item && left && classad_spend(ad, 1); left--)
		item = item->sibling;
	return item ? classad_value_of(ad, item) : VALUE_ERROR;
}

/* A number counts as a boolean; anything else but undefined is an error. */
static struct classad_value truth_of(struct classad *ad, struct classad_node *node)
{
	struct classad_value value = classad_value_of(ad, node);

	if (value_is_number(value))
		return VALUE_BOOLEAN(classad_is_true(value));
	return value.type == CLASSAD_UNDEFINED ? value : VALUE_ERROR;
}

/* `decisive` is the operand that settles it: true for ||, false for &&. */
static struct classad_value combine(struct classad *ad, struct classad_node *first, bool decisive)
{
	struct classad_value left = truth_of(ad, first), right;

	if (left.type == CLASSAD_ERROR ||
	    (left.type == CLASSAD_BOOLEAN && left.integer == decisive))
		return left;
	right = truth_of(ad, first->sibling);
	return right.type == CLASSAD_BOOLEAN && right.integer != decisive ? left : right;
}

struct classad_value classad_choose(struct classad *ad, struct classad_node *condition)
{
	struct classad_value truth = truth_of(ad, condition);

	if (truth.type != CLASSAD_BOOLEAN)
		return truth;
	return classad_value_of(ad,
				truth.integer ? condition->sibling : condition->sibling->sibling);
}

static struct classad_value operate(struct classad *ad, const struct classad_node *node)
{
	struct classad_value first = classad_value_of(ad, node->child);
	struct classad_node *second = node->child->sibling;

	if (node->form == FORM_ELVIS)
		return first.type == CLASSAD_UNDEFINED ? classad_value_of(ad, second) : first;
	if (!second)
		return classad_unary(node->form, first);
	return classad_binary(node->form, first, classad_value_of(ad, second));
}

static struct classad_value dispatch(struct classad *ad, struct classad_node *node)
{
	switch (node->form) {
	case FORM_LITERAL:
		if (node->literal.type == CLASSAD_STRING)
			classad_spend(ad, strlen(node->literal.string) / BYTES_PER_STEP);
		return node->literal;
	case FORM_REFERENCE:
		return look_up(ad, node->scope, node->name);
	case FORM_SELECTION:
		return select_from(ad, node);
	case FORM_CALL:
		return classad_call(ad, node);
	case FORM_LIST:
		return (struct classad_value){ CLASSAD_LIST, .node = node };
	case FORM_RECORD:
		return (struct classad_value){ CLASSAD_RECORD, .node = node };
	case FORM_CHOICE:
		return classad_choose(ad, node->child);
	case FORM_SUBSCRIPT:
		return subscript(ad, node);
	case FORM_OR:
	case FORM_AND:
		return combine(ad, node->child, node->form == FORM_OR);
	default:
		return operate(ad, node);
	}
}

struct classad_value classad_value_of(struct classad *ad, struct classad_node *node)
{
	struct classad_value value;

	if (ad->depth == CLASSAD_MAX_DEPTH)
		classad_fail(ad, "it refers to itself, or is nested more than %d deep",
			     CLASSAD_MAX_DEPTH);
	if (!classad_spend(ad, 1))
		return VALUE_ERROR;
	ad->depth++;
	value = dispatch(ad, node);
	ad->depth--;
	return value;
}
