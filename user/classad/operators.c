// SPDX-License-Identifier: BSD-2-Clause
/* Operators on values. Where HTCondor's answer is odd, this gives the same odd answer. */
#include <math.h>
#include <string.h>

#include "classad/tree.h"

#define SHIFT_MASK 63U

/* Integers wrap. */
static struct classad_value wrapped(uint64_t bits)
{
	return VALUE_INTEGER((int64_t)bits);
}

struct classad_value classad_unary(enum classad_form form, struct classad_value operand)
{
	bool is_integer = operand.type == CLASSAD_INTEGER;

	if (operand.type == CLASSAD_UNDEFINED)
		return operand;
	if (form == FORM_NOT)
		return value_is_number(operand) ? VALUE_BOOLEAN(!classad_is_true(operand))
						: VALUE_ERROR;
	if (form == FORM_COMPLEMENT)
		return is_integer ? VALUE_INTEGER(~operand.integer) : VALUE_ERROR;
	if (!is_integer && operand.type != CLASSAD_REAL)
		return VALUE_ERROR;
	if (form == FORM_PLUS)
		return operand;
	return is_integer ? wrapped(-(uint64_t)operand.integer) : VALUE_REAL(-operand.real);
}

static struct classad_value identical(struct classad_value left, struct classad_value right)
{
	if (left.type != right.type)
		return VALUE_BOOLEAN(false);
	switch (left.type) {
	case CLASSAD_ERROR:
	case CLASSAD_UNDEFINED:
		return VALUE_BOOLEAN(true);
	case CLASSAD_BOOLEAN:
	case CLASSAD_INTEGER:
		return VALUE_BOOLEAN(left.integer == right.integer);
	case CLASSAD_REAL:
		return VALUE_BOOLEAN(left.real == right.real);
	case CLASSAD_STRING:
		return VALUE_BOOLEAN(!strcmp(left.string, right.string));
	default:
		return VALUE_ERROR;
	}
}

static struct classad_value compare(enum classad_form form, struct classad_value left,
				    struct classad_value right)
{
	double a, b = 0;

	if (left.type == CLASSAD_STRING && right.type == CLASSAD_STRING) {
		a = (double)strcasecmp(left.string, right.string);
	} else if (!value_is_number(left) || !value_is_number(right)) {
		return VALUE_ERROR;
	} else if (left.type != CLASSAD_REAL && right.type != CLASSAD_REAL) {
		a = (left.integer > right.integer) - (left.integer < right.integer);
	} else {
		a = value_as_real(left);
		b = value_as_real(right);
	}
	switch (form) {
	case FORM_EQUAL:
		return VALUE_BOOLEAN(a == b);
	case FORM_UNEQUAL:
		return VALUE_BOOLEAN(a != b);
	case FORM_LESS:
		return VALUE_BOOLEAN(a < b);
	case FORM_LESS_OR_EQUAL:
		return VALUE_BOOLEAN(a <= b);
	case FORM_GREATER:
		return VALUE_BOOLEAN(a > b);
	default:
		return VALUE_BOOLEAN(a >= b);
	}
}

static struct classad_value calculate_integers(enum classad_form form, int64_t a, int64_t b)
{
	if (form == FORM_ADD)
		return wrapped((uint64_t)a + (uint64_t)b);
	if (form == FORM_SUBTRACT)
		return wrapped((uint64_t)a - (uint64_t)b);
	if (form == FORM_MULTIPLY)
		return wrapped((uint64_t)a * (uint64_t)b);
	if (!b)
		return VALUE_ERROR;
	if (a == INT64_MIN && b == -1)
		return VALUE_INTEGER(form == FORM_DIVIDE ? INT64_MAX : 0);
	return VALUE_INTEGER(form == FORM_DIVIDE ? a / b : a % b);
}

static struct classad_value calculate_reals(enum classad_form form, double a, double b)
{
	double result;

	if (form == FORM_ADD)
		result = a + b;
	else if (form == FORM_SUBTRACT)
		result = a - b;
	else if (form == FORM_MULTIPLY)
		result = a * b;
	else if (form == FORM_DIVIDE)
		result = a / b;
	else
		return VALUE_ERROR;
	/* Only the positive infinity is an error. */
	return result == HUGE_VAL ? VALUE_ERROR : VALUE_REAL(result);
}

static struct classad_value combine_bits(enum classad_form form, int64_t a, int64_t b)
{
	uint64_t bits = (uint64_t)a, count = (uint64_t)b;

	switch (form) {
	case FORM_BIT_OR:
		return VALUE_INTEGER(a | b);
	case FORM_BIT_XOR:
		return VALUE_INTEGER(a ^ b);
	case FORM_BIT_AND:
		return VALUE_INTEGER(a & b);
	case FORM_SHIFT_LEFT:
		return wrapped(bits << (count & SHIFT_MASK));
	default:
		if (a >= 0)
			return wrapped(bits >> (count & SHIFT_MASK));
		if (form == FORM_SHIFT_UNSIGNED)
			return wrapped(bits >> 1 >> ((count - 1) & SHIFT_MASK));
		return b <= 0 ? VALUE_INTEGER(a) : wrapped(~(~bits >> min_u64(count, SHIFT_MASK)));
	}
}

struct classad_value classad_binary(enum classad_form form, struct classad_value left,
				    struct classad_value right)
{
	if (form == FORM_IS)
		return identical(left, right);
	if (form == FORM_ISNT)
		return classad_unary(FORM_NOT, identical(left, right));
	if (left.type == CLASSAD_ERROR || right.type == CLASSAD_ERROR)
		return VALUE_ERROR;
	if (left.type == CLASSAD_UNDEFINED || right.type == CLASSAD_UNDEFINED)
		return VALUE_UNDEFINED;
	if (form >= FORM_EQUAL && form <= FORM_GREATER_OR_EQUAL)
		return compare(form, left, right);
	if (form >= FORM_BIT_OR && left.type == CLASSAD_INTEGER && right.type == CLASSAD_INTEGER)
		return combine_bits(form, left.integer, right.integer);
	if (form < FORM_ADD || form > FORM_REMAINDER || !value_is_number(left) ||
	    !value_is_number(right))
		return VALUE_ERROR;
	if (left.type == CLASSAD_REAL || right.type == CLASSAD_REAL)
		return calculate_reals(form, value_as_real(left), value_as_real(right));
	return calculate_integers(form, left.integer, right.integer);
}
