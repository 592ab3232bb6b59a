// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <string.h>

#include "config/quantity.h"
#include "unit.h"

struct example {
	const char *typed;
	uint64_t value;
};

static char cause[512];

static struct text *problem(void)
{
	static struct text text;

	text = text_in(cause, sizeof(cause));
	return &text;
}

static void sizes_are_binary_in_every_spelling(void **state)
{
	static const struct example examples[] = {
		{ "4096", 4096 },       { "512M", 512 * MIB },
		{ "512m", 512 * MIB },  { "512 MB", 512 * MIB },
		{ "512Mi", 512 * MIB }, { "1.5 GiB", 1536 * MIB },
		{ ".5g", 512 * MIB },   { " 2\tkb ", 2 * KIB },
		{ "1T", 1024 * GIB },   { "1G 512M", 1536 * MIB },
		{ "0.1K", 102 },        { "7 bytes", 7 },
		{ "010M", 10 * MIB },   { "9007199254740993", 9007199254740993ULL },
	};
	uint64_t bytes;

	(void)state;
	for (size_t i = 0; i < COUNT_OF(examples); i++) {
		assert_int_equal(quantity_parse_size(examples[i].typed, &bytes, problem()), 0);
		assert_int_equal(bytes, examples[i].value);
	}
}

static void durations_add_up(void **state)
{
	static const struct example examples[] = {
		{ "500ms", 500 * MILLISECOND_NS }, { "2", 2 * SECOND_NS },
		{ "0.25", 250 * MILLISECOND_NS },  { "2 Seconds", 2 * SECOND_NS },
		{ "5m", 300 * SECOND_NS },         { "1min 30s", 90 * SECOND_NS },
		{ "1h1m1s", 3661 * SECOND_NS },    { "0", 0 },
	};
	uint64_t ns;

	(void)state;
	for (size_t i = 0; i < COUNT_OF(examples); i++) {
		assert_int_equal(quantity_parse_duration(examples[i].typed, &ns, problem()), 0);
		assert_int_equal(ns, examples[i].value);
	}
}

static void amounts_may_be_percentages(void **state)
{
	struct amount amount;

	(void)state;
	assert_int_equal(quantity_parse_amount("12.5 %", &amount, problem()), 0);
	assert_int_equal(amount_bytes(amount, 800), 100);
	assert_int_equal(quantity_parse_amount("3M", &amount, problem()), 0);
	assert_int_equal(amount_bytes(amount, 800), 3 * MIB);
}

static void nothing_doubtful_is_guessed(void **state)
{
	static const char *const refusals[][2] = {
		{ "1,5G", "comma" },
		{ "1,024M", "comma" },
		{ "-1G", "negative" },
		{ "", "not a size" },
		{ "G", "not a size" },
		{ "inf", "not a size" },
		{ "0x10", "not a size" },
		{ "1e9", "not a size" },
		{ "1 024M", "not a size" },
		{ "1.2.3M", "not a size" },
		{ "1G 5", "not a size" },
		{ "1M 1G", "not a size" },
		{ "5s", "not a size" },
		{ "101%", "more than" },
		{ "5%%", "percentage" },
		{ "99999999T", "large" },
		{ "18446744073709551617", "large" },
	};
	struct amount amount;

	(void)state;
	for (size_t i = 0; i < COUNT_OF(refusals); i++) {
		assert_int_equal(quantity_parse_amount(refusals[i][0], &amount, problem()),
				 -EINVAL);
		assert_non_null(strstr(cause, refusals[i][1]));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sizes_are_binary_in_every_spelling),
		cmocka_unit_test(durations_add_up),
		cmocka_unit_test(amounts_may_be_percentages),
		cmocka_unit_test(nothing_doubtful_is_guessed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
