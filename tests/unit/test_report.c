// SPDX-License-Identifier: BSD-2-Clause
/* The statistics. */
#include "config/config.h"
#include "report_support.h"
#include "unit.h"

static void add_site(const char *site, int anticipated, int co_runners, int misterminated)
{
	double seconds = 0;

	sample.node = site;
	sample_record(0, "start", "'dry_run':true,'site':'%s'", site);
	for (int i = 0; i < anticipated + misterminated; i++) {
		sample_decision(seconds += 400, "would_preempt", "/slot", 100 + i,
				co_runners / anticipated + (i < co_runners % anticipated));
		if (i < anticipated)
			sample_kill(seconds + 2, "/slot", i, 100 + i);
	}
	sample_record(seconds + 400, "stop", "%s", "");
}

static void gives_alices_table_1(void **state)
{
	(void)state;
	add_site("LBL", 16, 490, 51);
	add_site("Vienna", 43, 312, 122);
	add_site("ISS", 363, 2354, 407);
	assert_int_equal(sample_run(NULL), 0);
	assert_figure("by_site|LBL|saved_jobs_percent", 90.573);
	assert_figure("by_site|Vienna|saved_jobs_percent", 71.889);
	assert_figure("by_site|ISS|saved_jobs_percent", 85.259);
	assert_figure("by_node|LBL|precision", 16 / 67.0);
	assert_figure("by_trigger|wall|preemptions", 67 + 165 + 770);
	assert_figure("by_trigger|stall|preemptions", 0);
	assert_figure("by_domain|/slot|saved_co_runners", 490 + 312 + 2354);
	assert_figure("recall", 1);
	assert_mentions(sample.table,
			"LBL              67            16           490             51  90.6%");
	assert_mentions(sample.table, "71.9%");
	assert_mentions(sample.table, "85.3%");
	assert_mentions(sample_string("verdict"),
			"would have killed 580 jobs that the kernel let live");
}

static void ratios_are_null_without_data(void **state)
{
	(void)state;
	sample_start(0, true);
	sample_run(NULL);
	assert_figure("by_node|n1|preemptions", 0);
	assert_unknown("precision");
	assert_unknown("recall");
	assert_unknown("saved_jobs_percent");
	assert_unknown("victim_agreement");
	assert_unknown("lead_ms|from_decision|p50");
	assert_int_equal(sample_length("kernel_kills"), 0);
}

static void matches_one_to_one_with_the_latest(void **state)
{
	(void)state;
	sample_start(0, true);
	sample_decision(10, "would_preempt", "/slot", 1, 7);
	sample_decision(20, "would_preempt", "/slot", 2, 3);
	sample_kill(20.25, "/slot", 1, 2);
	sample_decision(1000, "would_preempt", "/slot", 3, 2);
	sample_kill(1001, "/slot", 2, 30);
	sample_kill(1002, "/slot", 3, 31);
	sample_run(NULL);
	assert_figure("anticipated", 2);
	assert_figure("misterminated", 1);
	assert_figure("missed", 1);
	assert_figure("saved_co_runners", 5);
	assert_figure("victim_agreement", 0.5);
	assert_figure("lead_ms|from_decision|min", 250);
	assert_figure("lead_ms|from_decision|max", 1000);
}

static void a_second_kill_redeems_no_earlier_false_alarm(void **state)
{
	(void)state;
	sample_start(0, true);
	sample_decision(10, "would_preempt", "/slot", 1, 7);
	sample_decision(20, "would_preempt", "/slot", 2, 3);
	for (int i = 1; i <= 2; i++)
		sample_record(20 + i, "kernel_kill",
			      "'incident':2,'oom_id':%d,'domain':'/slot','victim':{'pid':%d}", i,
			      i);
	sample_record(1000, "stop", "%s", "");
	sample_run(NULL);
	assert_figure("anticipated", 1);
	assert_figure("misterminated", 1);
	assert_figure("missed", 1);
}

static void matches_only_in_domain_node_boot_and_window(void **state)
{
	(void)state;
	sample_start(0, true);
	sample_decision(10, "would_preempt", "/slot", 1, 1);
	sample_kill(9, "/slot", 1, 1);
	sample_kill(11, "/other", 2, 1);
	sample_kill(310.001, "/slot", 3, 1);
	sample_decision(400, "would_preempt", "/edge", 2, 1);
	sample_kill(700, "/edge", 4, 2);
	sample.boot_id = "next";
	sample_kill(11, "/slot", 1, 1);
	sample.boot_id = "ab-cd";
	sample.node = "n2";
	sample_kill(11, "/slot", 1, 1);
	sample_run(NULL);
	assert_figure("by_domain|/slot|anticipated", 0);
	assert_figure("by_domain|/edge|anticipated", 1);
	assert_figure("missed", 5);
	assert_figure("recall", 1 / 6.0);
}

static void is_pending_while_the_window_is_open(void **state)
{
	(void)state;
	sample_decision(10, "would_preempt", "/slot", 1, 1);
	sample_run(NULL);
	assert_figure("pending", 1);
	assert_unknown("precision");

	sample.node = "stopped";
	sample_decision(10, "would_preempt", "/slot", 1, 1);
	sample_record(11, "stop", "%s", "");
	sample.node = "later";
	sample_start(500, true);
	sample_run(NULL);
	assert_figure("by_node|n1|misterminated", 1);
	assert_figure("by_node|stopped|pending", 1);
}

static void recall_leaves_out_enforcing_periods(void **state)
{
	(void)state;
	sample_start(0, false);
	sample_decision(5, "preempt", "/slot", 1, 4);
	sample_kill(6, "/slot", 1, 2);
	sample_run(NULL);
	assert_figure("preemptions", 1);
	assert_figure("anticipated", 0);
	assert_figure("missed", 1);
	assert_figure("lost_race", 1);
	assert_unknown("recall");

	sample_start(7, true);
	sample_decision(8, "would_preempt", "/slot", 3, 4);
	sample_kill(9, "/slot", 1, 3); /* the new agent's first event */
	sample_run(NULL);
	assert_figure("kernel_events", 2);
	assert_figure("missed", 1);
	assert_figure("recall", 1);
}

static void a_deferred_kill_is_not_missed(void **state)
{
	(void)state;
	sample_start(0, true);
	sample_record(5, "defer", "'domain':'/alone'");
	sample_kill(5.1, "/alone", 1, 7);
	sample_kill(50, "/alone", 2, 8);
	sample_run(NULL);
	assert_figure("preemptions", 0);
	assert_figure("deferred", 1);
	assert_figure("missed", 1);
	assert_figure("kernel_events", 2);
}

static void a_group_kill_is_one_event(void **state)
{
	(void)state;
	sample_start(0, true);
	sample_decision(5, "would_preempt", "/slot", 3, 9);
	for (int i = 0; i < 4; i++)
		sample_kill(6 + i / 100.0, "/slot", 0, 1 + i % 3);
	sample_run(NULL);
	assert_figure("kernel_events", 1);
	assert_int_equal(sample_length("kernel_kills"), 3);
	assert_figure("missed", 0);
	assert_figure("saved_co_runners", 9);
	assert_figure("co_runners_killed", 2);
	assert_figure("victim_agreement", 0);
}

static void ids_can_be_text(void **state)
{
	const char *ids[] = { "a", "a", "b" };

	(void)state;
	for (int i = 0; i < 3; i++)
		sample_record(i, "kernel_kill", "'oom_id':'%s','domain':'/','victim':{'pid':%d}",
			      ids[i], i + 1);
	sample_run(NULL);
	assert_figure("kernel_events", 2);
}

static void lead_counts_from_the_first_warning(void **state)
{
	(void)state;
	sample_kill(30, "/slot", 1, 5); /* the order of records does not matter */
	sample_record(1, "warn", "'domain':'/slot','incident':4");
	sample_record(25, "warn", "'domain':'/slot','incident':5");
	sample_record(20, "warn", "'domain':'/slot','incident':5");
	sample_decision(29, "would_preempt", "/slot", 5, 1);
	sample_record(1000, "warn", "'domain':'/slot'");
	sample_record(1002, "warn", "'domain':'/slot'");
	sample_decision(1003, "would_preempt", "/slot", 6, 1);
	sample_kill(1004, "/slot", 2, 6);
	sample_run(NULL);
	assert_figure("lead_ms|from_warning|max", 10000);
	assert_figure("lead_ms|from_warning|min", 4000);
}

static void a_flood_of_warnings_keeps_the_ones_that_matter(void **state)
{
	(void)state;
	for (int i = 1; i <= 70000; i++) {
		sample_record(i, "warn", "'domain':'/slot','incident':%d", i);
		if (i % 10000 == 0) {
			sample_decision(i + 0.25, "would_preempt", "/slot", i, 1);
			sample_kill(i + 0.5, "/slot", i, i);
		}
	}
	sample_run(NULL);
	assert_figure("lead_ms|from_warning|count", 7);
	assert_figure("lead_ms|from_warning|max", 500);
	assert_true(strlen(sample.page) < 200000);
}

static void a_respawn_loop_is_one(void **state)
{
	(void)state;
	sample_decision(1, "preempt", "/slot", 1, 2);
	for (int i = 2; i <= 20; i++) {
		sample_record(i, "preempt",
			      "'incident':%d,'domain':'/slot','loop':1,'loop_count':%d,"
			      "'victim':{'pid':%d,'comm':'hog'}",
			      i, i, i);
		sample_record(i + 0.1, "escalate", "'incident':%d,'domain':'/slot'", i);
	}
	sample_run(NULL);
	assert_figure("preemptions", 20);
	assert_int_equal(sample_length("loops"), 1);
	assert_figure("loops|0|count", 20);
	assert_text("loops|0|time", "2026-03-01T12:00:01.000000Z");
	assert_mentions(sample.table, "hog (20), in a loop of 20");
	assert_null(strstr(sample.table, "hog (1)"));
}

static void add_ranked_decision(void)
{
	sample_record(
		1, "would_preempt",
		"'domain':'/slot','limit_bytes':4e8,'co_runners':1,'policy':'blame',"
		"'victim':{'pid':1,'comm':'leaker','cgroup':'/slot/a','freed_bytes':1e8,'growth_bytes':5e7},"
		"'runners_up':[{'pid':2,'comm':'service','cgroup':'/slot/b','freed_bytes':3e8}]");
	sample_decision(2, "would_preempt", "/bare", 9, 1);
}

static void what_if_under_another_policy(void **state)
{
	(void)state;
	add_ranked_decision();
	sample.options.what_if_policy = POLICY_GROWTH;
	sample_run(NULL);
	assert_figure("what_if|compared", 1);
	assert_figure("what_if|without_facts", 1);
	assert_figure("what_if|different", 0);

	sample.options.what_if_policy = POLICY_SIZE;
	sample_run(NULL);
	assert_text("what_if|changes|0|victim|comm", "leaker");
	assert_text("what_if|changes|0|instead|comm", "service");
	assert_mentions(sample.table, "1 of 1 decision would differ");
}

static void run_under(const char *configuration)
{
	static struct settings settings;
	struct text problem = text_in(sample.problem, sizeof(sample.problem));
	FILE *stream = fmemopen((char *)configuration, strlen(configuration), "r");

	config_defaults(&settings);
	assert_int_equal(config_read_stream(&settings, stream, "test.conf", &problem), 0);
	fclose(stream);
	sample.options.what_if_settings = &settings;
	sample_run(NULL);
}

static void what_if_under_other_rules(void **state)
{
	(void)state;
	add_ranked_decision();
	run_under("[rule a]\nname = other\nprotect = always\n");
	assert_figure("what_if|different", 0);
	run_under("[rule a]\nname = leaker\nprotect = last\n");
	assert_figure("what_if|changes|0|instead|pid", 2);
	run_under("[rule a]\ncgroup = /slot\npolicy = size\n");
	assert_figure("what_if|changes|0|instead|pid", 2);
	run_under("[rule a]\ncgroup = /slot\nprotect = always\n");
	assert_unknown("what_if|changes|0|instead");
}

static void names_stay_text(void **state)
{
	(void)state;
	sample.node = "</script>";
	sample_record(1, "kernel_kill", "%s",
		      "'oom_id':1,'domain':'/a\\nb','victim':{'pid':1,'comm':'\\u001b[2J%n\xc3'}");
	sample.options.for_page = true;
	sample_run(NULL);
	assert_text("kernel_kills|0|comm", "\033[2J%n\xef\xbf\xbd");
	assert_mentions(sample.table, "\\x1b[2J%n\\xc3 (1)");
	assert_mentions(sample.table, "/a\\x0ab");
	assert_null(strchr(sample.table, '\033'));
	assert_null(strchr(sample.page, '<'));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SAMPLE_TEST(gives_alices_table_1),
		SAMPLE_TEST(ratios_are_null_without_data),
		SAMPLE_TEST(matches_one_to_one_with_the_latest),
		SAMPLE_TEST(a_second_kill_redeems_no_earlier_false_alarm),
		SAMPLE_TEST(matches_only_in_domain_node_boot_and_window),
		SAMPLE_TEST(is_pending_while_the_window_is_open),
		SAMPLE_TEST(recall_leaves_out_enforcing_periods),
		SAMPLE_TEST(a_deferred_kill_is_not_missed),
		SAMPLE_TEST(a_group_kill_is_one_event),
		SAMPLE_TEST(ids_can_be_text),
		SAMPLE_TEST(lead_counts_from_the_first_warning),
		SAMPLE_TEST(a_flood_of_warnings_keeps_the_ones_that_matter),
		SAMPLE_TEST(a_respawn_loop_is_one),
		SAMPLE_TEST(what_if_under_another_policy),
		SAMPLE_TEST(what_if_under_other_rules),
		SAMPLE_TEST(names_stay_text),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
