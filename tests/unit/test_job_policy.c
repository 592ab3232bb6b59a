// SPDX-License-Identifier: BSD-2-Clause
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "classad/classad.h"
#include "host/file.h"
#include "limits/job_policy.h"
#include "unit.h"

static struct job_policies policies;
static char buffer[CLASSAD_MAX_BYTES];

static uint64_t limit_kib(const char *ad)
{
	policies = (struct job_policies){ 0 };
	job_policies_find(ad, strlen(ad), &policies);
	return policies.each[0].limit_bytes / KIB;
}

static void assert_says(const char *ad, const char *words)
{
	assert_int_equal(limit_kib(ad), 0);
	if (!strstr(policies.problem, words) && !strstr(policies.each[0].note, words))
		fail_msg("'%s%s' lacks '%s'", policies.problem, policies.each[0].note, words);
}

static void real_policies_have_their_limits(void **state)
{
	char job[4096], table[4096], *lines = table, *line, *policy;
	size_t count = 0;

	(void)state;
	file_read_at(AT_FDCWD, "tests/classad/job.ad", job, sizeof(job));
	file_read_at(AT_FDCWD, "tests/classad/policies.txt", table, sizeof(table));
	while ((line = strsep(&lines, "\n")) && *line) {
		uint64_t expected_kib = strtoull(line, &policy, 10);
		struct text ad = text_in(buffer, sizeof(buffer));

		if (*line == '#')
			continue;
		text_addf(&ad, "%sPeriodicRemove =%s\n", job, policy);
		if (limit_kib(buffer) != expected_kib || policies.each[0].failed)
			fail_msg("%s gives %lu %s", line, limit_kib(buffer), policies.each[0].note);
		count++;
	}
	assert_int_equal(count, 20);
}

static void operators_have_htcondors_values(void **state)
{
	static const char *const truths[] = {
		"1 + 2 * 3 == 7 && -7 / 2 == -3 && 7 / 2.0 == 3.5 && 1 << 2 + 1 == 8",
		"(undefined || true) && !(undefined && false) && (undefined || false) is undefined",
		"(error || true) is error && (true || error) && (\"a\" && true) is error",
		"1 == 1.0 && 1 =!= 1.0 && \"a\" == \"A\" && \"a\" isnt \"A\" && 1 / 0 is error",
		"1 ?: 2 + 3 == 4 && (false ? 1 : true ? 2 : 3) == 2 && (6 & 3 | 8 ^ 1) == 11",
		"[ a = 1; b = [ c = a + 1 ] ].b.c == 2 && {4, 5}[1] == 5 && {4}[1] is error",
		"quantize(3, {1, 2, 4}) == 4 && quantize(9, 4) == 12 && round(2.5) == 2",
		"max({1, undefined, 3}) is 3 && avg({1, 2}) == 1.5 && int(\"12x\") == 12",
		"member(\"A\", {1, \"a\"}) && size(\"a\\\"b\") == 3 && pow(2, 10) is 1024",
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(truths); i++) {
		struct text ad = text_in(buffer, sizeof(buffer));

		text_addf(&ad, "PeriodicRemove = (%s) && ImageSize > 5", truths[i]);
		if (limit_kib(buffer) != 5)
			fail_msg("not true: %s %s", truths[i], policies.each[0].note);
	}
}

static void an_ad_may_be_untidy(void **state)
{
	(void)state;
	assert_int_equal(limit_kib("\xef\xbb\xbf# saved\r\n\r\n  cap=1\rCAP\t= 2 \r\n"
				   "Unused = ((\r\nMemoryUsage = 900\r\nDir = \"C:\\\"\r\n"
				   "periodicremove = memoryusage > Cap && size(Dir) == 3"),
			 2048);
}

static void mistakes_are_named(void **state)
{
	(void)state;
	assert_says("", "holds no attribute");
	assert_says("A = 1\n{ \"B\": 2 }", "line 2 is not 'Name = expression'");
	assert_says("ProcId = 0\n\nProcId = 1", "line 3 belongs to a second job");
	assert_says("PeriodicRemove = ImageSize > Cap\nCap = 2G", "line 2 (Cap) goes on after");
	assert_says("PeriodicRemove = (ImageSize > 5", "lacks a bracket");
	assert_says("PeriodicRemove = regexp(\"a\", \"a\")", "calls regexp()");
	assert_says("PeriodicRemove = ImageSize > \"5\"", "its value is 'error'");
	assert_says("PeriodicRemove = CurrentTime > 5", "fires at any size");
}

static const char *repeated(const char *start, const char *part, size_t count)
{
	struct text ad = text_in(buffer, sizeof(buffer));

	text_addf(&ad, "PeriodicRemove = %s", start);
	while (count--)
		text_add(&ad, part);
	return buffer;
}

static void hostile_ads_are_bounded(void **state)
{
	static const char *const openers[] = { "(", "!", "{", "[a=", "1?", "1?1:", "1?:", "f(" };
	struct text ad;

	(void)state;
	for (size_t i = 0; i < COUNT_OF(openers); i++)
		assert_says(repeated("", openers[i], 100000), "nested too deeply");
	assert_says(repeated("1", "+1", 100000), "too many terms");
	assert_says(repeated("1", "+1", 10000), "nested more than");
	assert_says("PeriodicRemove = A\nA = PeriodicRemove", "refers to itself");

	ad = text_in(buffer, sizeof(buffer));
	text_add(&ad, "PeriodicRemove = A0\n");
	for (int i = 0; i < 60; i++)
		text_addf(&ad, "A%d = A%d + A%d\n", i, i + 1, i + 1);
	assert_says(buffer, "steps");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(real_policies_have_their_limits),
		cmocka_unit_test(operators_have_htcondors_values),
		cmocka_unit_test(an_ad_may_be_untidy),
		cmocka_unit_test(mistakes_are_named),
		cmocka_unit_test(hostile_ads_are_bounded),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
