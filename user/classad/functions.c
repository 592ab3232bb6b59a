// SPDX-License-Identifier: BSD-2-Clause
/* The built-in functions that memory policies use. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "classad/tree.h"

#define MAX_ARGUMENTS 3

/* `variant` tells apart the functions that share their code. */
struct call {
	struct classad *ad;
	int variant;
	struct classad_value first, second;
};

enum rounding {
	ROUND_DOWN,
	ROUND_UP,
	ROUND_TO_EVEN
};

/* What x86 makes of a real that no integer holds. */
static struct classad_value truncated(double real)
{
	return VALUE_INTEGER(fabs(real) < 0x1p63 ? (int64_t)real : INT64_MIN);
}

static struct classad_value as_real(struct classad_value value)
{
	double real;
	char *end;

	if (value_is_number(value))
		return VALUE_REAL(value_as_real(value));
	if (value.type != CLASSAD_STRING)
		return value.type == CLASSAD_UNDEFINED ? value : VALUE_ERROR;
	real = strtod(value.string, &end);
	return end == value.string ? VALUE_ERROR : VALUE_REAL(real);
}

static struct classad_value call_is_type(const struct call *call)
{
	return VALUE_BOOLEAN((int)call->first.type == call->variant);
}

/* HTCondor's manual uses isDefined(), but its library has no such function. */
static struct classad_value call_missing(const struct call *call)
{
	(void)call;
	return VALUE_ERROR;
}

static struct classad_value call_time(const struct call *call)
{
	return VALUE_INTEGER(call->ad->now);
}

static struct classad_value call_debug(const struct call *call)
{
	return call->first;
}

static struct classad_value call_real(const struct call *call)
{
	return as_real(call->first);
}

static struct classad_value call_int(const struct call *call)
{
	struct classad_value real = as_real(call->first);

	if (call->first.type == CLASSAD_INTEGER)
		return call->first;
	return real.type == CLASSAD_REAL ? truncated(real.real) : real;
}

static struct classad_value call_bool(const struct call *call)
{
	if (call->first.type != CLASSAD_STRING)
		return classad_unary(FORM_NOT, classad_unary(FORM_NOT, call->first));
	if (!strcasecmp(call->first.string, "true"))
		return VALUE_BOOLEAN(true);
	return strcasecmp(call->first.string, "false") ? VALUE_UNDEFINED : VALUE_BOOLEAN(false);
}

static struct classad_value call_round(const struct call *call)
{
	struct classad_value real = as_real(call->first);

	if (call->first.type == CLASSAD_INTEGER)
		return call->first;
	if (real.type != CLASSAD_REAL)
		return VALUE_ERROR;
	if (call->variant == ROUND_TO_EVEN)
		return truncated(rint(real.real));
	return truncated(call->variant == ROUND_UP ? ceil(real.real) : floor(real.real));
}

static struct classad_value call_pow(const struct call *call)
{
	struct classad_value base = as_real(call->first), exponent = as_real(call->second);

	if (base.type != CLASSAD_REAL || exponent.type != CLASSAD_REAL)
		return VALUE_ERROR;
	if (call->first.type == CLASSAD_INTEGER && call->second.type == CLASSAD_INTEGER &&
	    call->second.integer >= 0)
		return truncated(pow(base.real, exponent.real) + 0.5);
	return VALUE_REAL(pow(base.real, exponent.real));
}

static struct classad_value fold_pair(enum classad_form form, struct classad_value so_far,
				      struct classad_value item)
{
	bool is_real = so_far.type == CLASSAD_REAL || item.type == CLASSAD_REAL;

	if (form == FORM_ADD)
		return classad_binary(form, so_far, item);
	if (classad_is_true(classad_binary(form, item, so_far)))
		so_far = item;
	return is_real ? as_real(so_far) : VALUE_INTEGER(so_far.integer);
}

/* Undefined items are passed over, and not counted. */
static struct classad_value fold(const struct call *call, enum classad_form form, size_t *count)
{
	struct classad_value result = form == FORM_ADD ? VALUE_INTEGER(0) : VALUE_UNDEFINED;

	if (call->first.type != CLASSAD_LIST)
		return call->first.type == CLASSAD_UNDEFINED ? call->first : VALUE_ERROR;
	for (struct classad_node *node = call->first.node->child; node; node = node->sibling) {
		struct classad_value item = classad_value_of(call->ad, node);

		if (item.type == CLASSAD_UNDEFINED)
			continue;
		if (!value_is_number(item) || result.type == CLASSAD_ERROR)
			return VALUE_ERROR;
		result = (*count)++ ? fold_pair(form, result, item) : item;
	}
	return result;
}

static struct classad_value call_fold(const struct call *call)
{
	size_t count = 0;

	return fold(call, (enum classad_form)call->variant, &count);
}

static struct classad_value call_avg(const struct call *call)
{
	size_t count = 0;
	struct classad_value sum = fold(call, FORM_ADD, &count);

	return count ? classad_binary(FORM_DIVIDE, sum, VALUE_REAL((double)count)) : sum;
}

static struct classad_value round_up_to(struct classad_value value, struct classad_value step)
{
	struct classad_value real = as_real(value), real_step = as_real(step), padded;

	if (real_step.type != CLASSAD_REAL)
		return VALUE_ERROR;
	if (fabs(real_step.real) <= 1e-8)
		return value;
	if (value.type != CLASSAD_INTEGER || step.type != CLASSAD_INTEGER)
		return VALUE_REAL(ceil(real.real / real_step.real) * real_step.real);
	padded = classad_binary(FORM_SUBTRACT, classad_binary(FORM_ADD, value, step),
				VALUE_INTEGER(1));
	return classad_binary(FORM_MULTIPLY, classad_binary(FORM_DIVIDE, padded, step), step);
}

/* With a list: its first item that is large enough, or else a multiple of its last. */
static struct classad_value call_quantize(const struct call *call)
{
	struct classad_value real = as_real(call->first), step = VALUE_INTEGER(0), real_step;

	if (real.type != CLASSAD_REAL)
		return VALUE_ERROR;
	if (call->second.type != CLASSAD_LIST)
		return round_up_to(call->first, call->second);
	for (struct classad_node *node = call->second.node->child; node; node = node->sibling) {
		step = classad_value_of(call->ad, node);
		real_step = as_real(step);
		if (real_step.type != CLASSAD_REAL)
			return VALUE_ERROR;
		if (real_step.real >= real.real)
			return step;
	}
	return round_up_to(call->first, step);
}

static struct classad_value call_size(const struct call *call)
{
	int64_t count = 0;

	if (call->first.type == CLASSAD_STRING)
		return VALUE_INTEGER((int64_t)strlen(call->first.string));
	if (call->first.type < CLASSAD_LIST)
		return call->first.type == CLASSAD_UNDEFINED ? call->first : VALUE_ERROR;
	for (struct classad_node *node = call->first.node->child; node; node = node->sibling)
		count += classad_spend(call->ad, 1);
	return VALUE_INTEGER(count);
}

static struct classad_value call_member(const struct call *call)
{
	if (call->first.type == CLASSAD_UNDEFINED || call->second.type == CLASSAD_UNDEFINED)
		return VALUE_UNDEFINED;
	if (call->second.type != CLASSAD_LIST || call->first.type == CLASSAD_ERROR ||
	    call->first.type >= CLASSAD_LIST)
		return VALUE_ERROR;
	for (struct classad_node *node = call->second.node->child; node; node = node->sibling)
		if (classad_is_true(classad_binary(FORM_EQUAL, call->first,
						   classad_value_of(call->ad, node))))
			return VALUE_BOOLEAN(true);
	return VALUE_BOOLEAN(false);
}

static const struct function {
	const char *name;
	size_t argument_count;
	struct classad_value (*run)(const struct call *call);
	int variant;
} functions[] = {
	{ "isUndefined", 1, call_is_type, CLASSAD_UNDEFINED },
	{ "isError", 1, call_is_type, CLASSAD_ERROR },
	{ "isBoolean", 1, call_is_type, CLASSAD_BOOLEAN },
	{ "isInteger", 1, call_is_type, CLASSAD_INTEGER },
	{ "isReal", 1, call_is_type, CLASSAD_REAL },
	{ "isString", 1, call_is_type, CLASSAD_STRING },
	{ "isList", 1, call_is_type, CLASSAD_LIST },
	{ "isClassAd", 1, call_is_type, CLASSAD_RECORD },
	{ "isDefined", 1, call_missing, 0 },
	{ "time", 0, call_time, 0 },
	{ "debug", 1, call_debug, 0 },
	{ "int", 1, call_int, 0 },
	{ "real", 1, call_real, 0 },
	{ "bool", 1, call_bool, 0 },
	{ "floor", 1, call_round, ROUND_DOWN },
	{ "ceiling", 1, call_round, ROUND_UP },
	{ "ceil", 1, call_round, ROUND_UP },
	{ "round", 1, call_round, ROUND_TO_EVEN },
	{ "pow", 2, call_pow, 0 },
	{ "min", 1, call_fold, FORM_LESS },
	{ "max", 1, call_fold, FORM_GREATER },
	{ "sum", 1, call_fold, FORM_ADD },
	{ "avg", 1, call_avg, 0 },
	{ "quantize", 2, call_quantize, 0 },
	{ "size", 1, call_size, 0 },
	{ "member", 2, call_member, 0 },
};

static struct classad_value apply(struct classad *ad, const struct function *function,
				  struct classad_node *arguments)
{
	struct call call = { .ad = ad, .variant = function->variant };

	if (arguments)
		call.first = classad_value_of(ad, arguments);
	if (arguments && arguments->sibling)
		call.second = classad_value_of(ad, arguments->sibling);
	return function->run(&call);
}

struct classad_value classad_call(struct classad *ad, const struct classad_node *call)
{
	size_t count = 0;

	for (const struct classad_node *node = call->child; node && count <= MAX_ARGUMENTS;
	     node = node->sibling)
		count++;
	if (!strcasecmp(call->name, "ifThenElse"))
		return count == 3 ? classad_choose(ad, call->child) : VALUE_ERROR;
	for (size_t i = 0; i < COUNT_OF(functions); i++)
		if (!strcasecmp(call->name, functions[i].name))
			return count == functions[i].argument_count
				       ? apply(ad, &functions[i], call->child)
				       : VALUE_ERROR;
	classad_fail(ad, "it calls %.40s(), which oomward does not evaluate", call->name);
	return VALUE_ERROR;
}
