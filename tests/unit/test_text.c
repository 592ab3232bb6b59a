// SPDX-License-Identifier: BSD-2-Clause
#include <math.h>

#include "base/json.h"
#include "unit.h"

static void names_stay_text(void **state)
{
	(void)state;
	assert_string_equal(NAME_TEXT("a) Z 1 (%n \xc3\xa9"), "a) Z 1 (%n \xc3\xa9");
	assert_string_equal(NAME_TEXT("\033[2J\n"), "\\x1b[2J\\x0a");
	assert_string_equal(NAME_TEXT("cut\xe2\x82"), "cut\\xe2\\x82");
	assert_string_equal(NAME_TEXT("\xc2\x9b"), "\\xc2\\x9b");
	assert_string_equal(NAME_TEXT("\xc0\xaf\xed\xa0\x80"), "\\xc0\\xaf\\xed\\xa0\\x80");
}

static void quantities_are_short(void **state)
{
	(void)state;
	assert_string_equal(SIZE_TEXT(0), "0 B");
	assert_string_equal(SIZE_TEXT(400 * MIB), "400 MiB");
	assert_string_equal(SIZE_TEXT(1536 * MIB), "1.5 GiB");
	assert_string_equal(DURATION_TEXT(2500 * MILLISECOND_NS), "2.5 s");
}

static void json_escapes_and_separates(void **state)
{
	char buffer[128];
	struct text text = text_in(buffer, sizeof(buffer));

	(void)state;
	json_begin_object(&text, NULL);
	json_add_string(&text, "comm", "</\"\\\n\xff{");
	json_begin_array(&text, "n");
	json_add_signed(&text, NULL, -1);
	json_add_real(&text, NULL, NAN);
	json_end_array(&text);
	json_end_object(&text);
	assert_string_equal(buffer,
			    "{\"comm\":\"\\u003c/\\\"\\\\\\u000a\\ufffd{\",\"n\":[-1,null]}");
}

static void overflow_is_reported_and_sticks(void **state)
{
	char buffer[4];
	struct text text = text_in(buffer, sizeof(buffer));

	(void)state;
	text_add(&text, "ab");
	text_addf(&text, "%d", 42);
	text_add(&text, "c");
	assert_true(text.overflowed);
	assert_string_equal(buffer, "ab");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_stay_text),
		cmocka_unit_test(quantities_are_short),
		cmocka_unit_test(json_escapes_and_separates),
		cmocka_unit_test(overflow_is_reported_and_sticks),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
