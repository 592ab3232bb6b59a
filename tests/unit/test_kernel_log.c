// SPDX-License-Identifier: BSD-2-Clause
#include "report_support.h"
#include "unit.h"

#define SIZES " total-vm:9000kB, anon-rss:4000kB, file-rss:96kB, shmem-rss:0kB, UID:0 pgtables:8kB"
#define KILLED(pid) "Memory cgroup out of memory: Killed process " #pid " (hog)" SIZES "\n"
#define HEADER "hog invoked oom-killer: gfp_mask=0xcc0(GFP_KERNEL), order=0, oom_score_adj=0\n"
#define SUMMARY(pid)                                                                               \
	"oom-kill:constraint=CONSTRAINT_MEMCG,nodemask=(null),cpuset=/,mems_allowed=0,"            \
	"oom_memcg=/slot,task_memcg=/slot/a,task=hog,pid=" #pid ",uid=0\n"
#define GROUP "Tasks in /slot are going to be killed due to memory.oom.group set\n"
#define NOON "2026-03-01T12:00:06.000000Z"

static void reads_every_prefix(void **state)
{
	static const struct {
		const char *prefix, *time, *host;
	} forms[] = {
		{ "" },
		{ "[ 1006.000000] " },
		{ "[ 1006.000000][  T412] " },
		{ "[ 1006.000000 <    0.000012>] " },
		{ "<3>[ 1006.000000] " },
		{ "kern  :err   : [ 1006.000000] " },
		{ "\033[32m[ 1006.000000] \033[0m" },
		{ "[  +0.000012] " },
		{ "[Mar 1 12:00] " },
		{ "3,70,1006000000,-;" },
		{ "3,70,1006000000,-,caller=T412;" },
		{ "dmesg.txt:[ 1006.000000] " },
		{ "kernel: " },
		{ "kernel: [ 1006.000000] " },
		{ "web1: [ 1006.000000] ", NULL, "web1" },
		{ "web1: [Sun Mar  1 12:00:06 2026] ", NOON, "web1" },
		{ "kern:     err: [2026-03-01T12:00:06.000000000Z]: ", NOON },
		{ "10.5.0.2: kern: warning: [2026-03-01T12:00:06Z]: ", NOON, "10.5.0.2" },
		{ "Mar  1 12:00:06 web1 kernel: : ", NOON, "web1" },
		{ "Mar  1 12:00:06 [kernel] ", NOON },
		{ "[Sun Mar  1 12:00:06 2026] ", NOON },
		{ "[So Mär  1 12:00:06 2026] ", NOON },
		{ "[dim. mars  1 12:00:06 2026] ", NOON },
		{ "[Вс мар  1 12:00:06 2026] ", NOON },
		{ "[日  3月  1 12:00:06 2026] ", NOON },
		{ "[su marras  1 12:00:06 2026] ", "2026-11-01T12:00:06.000000Z" },
		{ "[อา. มี.ค.  1 12:00:06 2026] " },
		{ "2026-03-01T13:00:06,000000+01:00 ", NOON },
		{ "Mar  1 12:00:06 kernel: ", NOON },
		{ "Mar 01 12:00:06 web1 kernel: [ 1006.000000] ", NOON, "web1" },
		{ "Mar 01 12:00:06.500000 web1 kernel: ", "2026-03-01T12:00:06.500000Z", "web1" },
		{ "Dec 31 12:00:06 web1 kernel: ", "2025-12-31T12:00:06.000000Z", "web1" },
		{ "/var/log/kern.log:Mar  1 12:00:06 web1 kernel: ", NOON, "web1" },
		{ "Sun Mar  1 12:00:06 2026 web1 kern.err kernel: ", NOON, "web1" },
		{ "<3>Mar  1 12:00:06 web1 kernel: ", NOON, "web1" },
		{ "2026-03-01T07:00:06-0500 web1 kernel: ", NOON, "web1" },
		{ "2026-03-01T12:00:06.000000+00:00 web1 kernel: [ 1006.000000] ", NOON, "web1" },
		{ "<3>1 2026-03-01T12:00:06Z web1 kernel - - - ", NOON, "web1" },
		{ "Sun 2026-03-01 12:00:06 UTC web1 kernel: ", NOON, "web1" },
		{ "1772366406.000000 web1 kernel: ", NOON, "web1" },
		{ "[ 1006.000000] web1 kernel: ", NULL, "web1" },
	};

	(void)state;
	/* Two other nodes give the year, and claim no kill. */
	sample_start(0, true);
	sample.node = "n2";
	sample_start(0, true);
	for (size_t i = 0; i < COUNT_OF(forms); i++) {
		const char *prefix = forms[i].prefix;
		char log[2048];

		snprintf(log, sizeof(log), "%s" HEADER "%s" SUMMARY(7) "%s" KILLED(7), prefix,
			 prefix, prefix);
		sample_run(log, NULL);
		if (sample_length("kernel_kills") != 1)
			fail_msg("no kill after '%s'", prefix);
		assert_figure("kernel_kills|0|pid", 7);
		assert_text("kernel_kills|0|domain", "/slot");
		assert_text("kernel_kills|0|cgroup", "/slot/a");
		assert_figure("kernel_kills|0|size_bytes", 4 * MIB);
		assert_string_equal(sample_string("kernel_kills|0|time") ?: "",
				    forms[i].time ?: "");
		assert_mentions(sample_string("kernel_kills|0|node"),
				forms[i].host ?: "/proc/self/");
	}
}

static void reads_the_journal_as_json(void **state)
{
	(void)state;
	sample_run(
		"{\"_TRANSPORT\":\"kernel\",\"_HOSTNAME\":\"web1\",\"__REALTIME_TIMESTAMP\":\"1772366406000000\","
		"\"MESSAGE\":\"Out of memory: Killed process 7 (a\\\"b)" SIZES "\"}\n"
		"{\"_TRANSPORT\":\"syslog\",\"SYSLOG_IDENTIFIER\":\"kernel\",\"MESSAGE\":\"Killed process 8 (x)\"}\n"
		"{\"_TRANSPORT\":\"kernel\",\"MESSAGE\":[75,105,108,108,101,100,32,112,114,111,99,101,115,115,32,57,32,40,27,41]}\n",
		NULL);
	assert_int_equal(sample_length("kernel_kills"), 2);
	assert_text("kernel_kills|0|comm", "\033");
	assert_text("kernel_kills|1|comm", "a\"b");
	assert_text("kernel_kills|1|node", "web1");
	assert_text("kernel_kills|1|time", NOON);
}

static void reads_indented_json(void **state)
{
	(void)state;
	sample_run(
		"{\n\t\"MESSAGE\" : \"Out of memory: Killed process 7 (})\",\n"
		"\t\"_HOSTNAME\" : \"web1\"\n}\n"
		"{\n   \"dmesg\": [\n      {\n         \"pri\": 3,\n         \"time\":     9.500000,\n"
		"         \"msg\": \"Out of memory: Killed process 8 (b)\"\n      },{\n"
		"         \"pri\": 11,\n         \"msg\": \"Killed process 1 (echo)\"\n      },{\n"
		"         \"fac\": \"user\",\n         \"pri\": \"err\",\n"
		"         \"msg\": \"Killed process 2 (echo)\"\n      }\n   ]\n}\n"
		"{\"msg\":\"Killed process 3 (echo)\"}\n"
		"{\n" KILLED(9),
		NULL);
	assert_int_equal(sample_length("kernel_kills"), 3);
	assert_figure("kernel_kills|0|pid", 9);
	assert_figure("kernel_kills|1|pid", 8);
	assert_text("kernel_kills|2|comm", "}");
	assert_text("kernel_kills|2|node", "web1");
}

static void ignores_what_others_quote(void **state)
{
	(void)state;
	sample_run(
		"Mar  1 12:00:06 n1 detector[42]: " KILLED(1) "Mar  1 12:00:06 n1 detector[42]: kernel: " KILLED(2) "2026-03-01T12:00:06Z n1 mail: " KILLED(
			3) "14,70,1006000000,-;" KILLED(4) "<14>[ 1006.000000] " KILLED(5) "[ 1006.000000] oom_reaper: reaped process 6 (hog), now anon-rss:0kB\n",
		NULL);
	assert_figure("kernel_events", 0);
	assert_mentions(sample.notices, "in no line that is the kernel's own");
}

static void old_kernels_may_kill_a_child(void **state)
{
	(void)state;
	sample_run(
		HEADER
		"Task in /slurm/job_1/step_0 killed as a result of limit of /slurm/job_1\n"
		"memory: usage 2048kB, limit 2048kB, failcnt 9\n"
		"Memory cgroup stats for /slurm/job_1: cache:0KB rss:0KB\n"
		"Memory cgroup stats for /slurm/job_1/step_0: cache:0KB rss:2048KB\n"
		"Memory cgroup out of memory: Kill process 5 (parent) score 990 or sacrifice child\n"
		"Killed process 6 (a) Z 1 (), UID 1000, total-vm:90kB, anon-rss:8kB, file-rss:0kB\n"
		"Out of memory: Kill process 8 (gone) score 1 or sacrifice child\n",
		NULL);
	assert_int_equal(sample_length("kernel_kills"), 1);
	assert_figure("kernel_kills|0|pid", 6);
	assert_text("kernel_kills|0|comm", "a) Z 1 (");
	assert_text("kernel_kills|0|domain", "/slurm/job_1");
	assert_figure("kernel_kills|0|limit_bytes", 2 * MIB);
}

static void a_rate_limited_kill_borrows_no_cgroup(void **state)
{
	(void)state;
	sample_run(
		HEADER SUMMARY(1) KILLED(1) KILLED(2) HEADER SUMMARY(3) KILLED(
			4) "Out of memory (oom_kill_allocating_task): Killed process 5 (cut by a pa\n",
		NULL);
	assert_figure("kernel_events", 4);
	assert_figure("by_domain|/slot|kernel_events", 1);
	assert_figure("by_domain|(unknown)|kernel_events", 2);
	assert_text("by_domain|/|kernel_kills|0|comm", "cut by a pa");
}

static void group_kills_are_one_event_each(void **state)
{
	(void)state;
	sample_run(HEADER SUMMARY(1) KILLED(1) GROUP KILLED(2) KILLED(1) KILLED(3) KILLED(4)
			   GROUP KILLED(4) KILLED(5) HEADER SUMMARY(6) KILLED(6),
		   NULL);
	assert_figure("kernel_events", 3);
	assert_int_equal(sample_length("kernel_kills"), 6);
	assert_int_equal(sample_length("by_domain|(unknown)|kernel_kills"), 2);

	sample_run("[1.0] " KILLED(1) "[1.0] " GROUP "[1.1] " KILLED(2) "[9.0] " KILLED(3), NULL);
	assert_figure("kernel_events", 2);
}

static void a_group_kill_takes_every_co_runner(void **state)
{
	(void)state;
	sample_start(0, true);
	sample_decision(5.5, "would_preempt", "/slot", 7, 3);
	sample_run("[1006.0] " SUMMARY(1) "[1006.0] " KILLED(1) GROUP KILLED(2) KILLED(3) KILLED(7),
		   NULL);
	assert_figure("co_runners_killed", 3);
}

static void hosts_may_interleave(void **state)
{
	(void)state;
	sample_run("Mar  1 12:00:06 a kernel: " SUMMARY(7) "Mar  1 12:00:06 b kernel: " KILLED(
			   7) "Mar  1 12:00:06 a kernel: " KILLED(7),
		   NULL);
	assert_text("by_node|a|kernel_kills|0|domain", "/slot");
	assert_null(sample_string("by_node|b|kernel_kills|0|domain"));
}

static void sysrq_is_no_shortage(void **state)
{
	(void)state;
	sample_start(0, true);
	sample_run(
		"[1001.0] kworker/0:1 invoked oom-killer: gfp_mask=0xcc0, order=-1, oom_score_adj=0\n"
		"[1001.0] Out of memory: Killed process 7 (hog)" SIZES "\n",
		NULL);
	assert_figure("forced", 1);
	assert_unknown("recall");
}

static void a_kill_in_several_logs_counts_once(void **state)
{
	const char *dmesg = "[1006.2] " SUMMARY(7) "[1006.2] " KILLED(7) "[1006.2] " GROUP
									 "[1006.3] " KILLED(8);
	const char *syslog = "Mar  1 14:00:06 N1.example.org kernel: " KILLED(7);

	(void)state;
	sample_run(dmesg, dmesg, syslog, NULL);
	assert_figure("kernel_events", 1);
	assert_int_equal(sample_length("kernel_kills"), 2);

	sample_start(0, true);
	sample_decision(5, "would_preempt", "/slot", 7, 1);
	sample_kill(6, "/slot", 1, 7);
	sample_run(dmesg, syslog, NULL);
	assert_figure("kernel_events", 1);
	assert_int_equal(sample_length("by_node|n1|kernel_kills"), 2);
	assert_figure("anticipated", 1);
	assert_figure("missed", 0);

	sample_run("Mar  1 12:00:06 n2 kernel: " KILLED(7), NULL);
	assert_figure("by_node|n2|unwatched", 1);
	sample_run("[9006.0] " KILLED(7), NULL);
	assert_figure("by_node|n1|kernel_events", 2);
}

static void a_pid_that_returns_is_another_kill(void **state)
{
	(void)state;
	sample_run("Mar  1 12:00:06 n1 kernel: " KILLED(7) "Mar  1 13:00:06 n1 kernel: " KILLED(7),
		   NULL);
	assert_figure("kernel_events", 2);
}

static void a_kernel_log_bears_out_a_decision(void **state)
{
	const char *logs[] = {
		"[1006.0] " SUMMARY(7) "[1006.0] " KILLED(7),
		"Mar  1 12:00:05 n1 kernel: " SUMMARY(7) "Mar  1 12:00:05 n1 kernel: " KILLED(7),
		"Mar  1 14:00:06 n1 kernel: [1006.0] " SUMMARY(
			7) "Mar  1 14:00:06 n1 kernel: [1006.0] " KILLED(7),
	};

	(void)state;
	sample_start(0, true);
	sample_decision(5.5, "would_preempt", "/slot", 7, 1);
	for (size_t i = 0; i < COUNT_OF(logs); i++) {
		sample_run(logs[i], NULL);
		assert_figure("by_node|n1|anticipated", 1);
		assert_figure("lead_ms|from_decision|p50", 500);
	}
}

static void a_slow_kernel_clock_puts_no_kill_before_its_decision(void **state)
{
	(void)state;
	sample_start(0, true);
	sample_record(6.02, "would_preempt",
		      "'domain':'/slot','victim':{'pid':7},'runners_up':[{'pid':5},{'pid':8}]");
	sample_run("[1006.0] " SUMMARY(7) "[1006.0] " KILLED(7), NULL);
	assert_figure("anticipated", 1);
	sample_run("[1001.0] " SUMMARY(8) "[1001.0] " KILLED(8), NULL);
	assert_figure("anticipated", 1);

	/* The agent never saw this one, so it may well have died first. */
	sample_run("[1006.0] " SUMMARY(9) "[1006.0] " KILLED(9), NULL);
	assert_figure("anticipated", 0);
	assert_figure("unforeseen", 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SAMPLE_TEST(reads_every_prefix),
		SAMPLE_TEST(reads_the_journal_as_json),
		SAMPLE_TEST(reads_indented_json),
		SAMPLE_TEST(ignores_what_others_quote),
		SAMPLE_TEST(old_kernels_may_kill_a_child),
		SAMPLE_TEST(a_rate_limited_kill_borrows_no_cgroup),
		SAMPLE_TEST(group_kills_are_one_event_each),
		SAMPLE_TEST(a_group_kill_takes_every_co_runner),
		SAMPLE_TEST(hosts_may_interleave),
		SAMPLE_TEST(sysrq_is_no_shortage),
		SAMPLE_TEST(a_kill_in_several_logs_counts_once),
		SAMPLE_TEST(a_pid_that_returns_is_another_kill),
		SAMPLE_TEST(a_kernel_log_bears_out_a_decision),
		SAMPLE_TEST(a_slow_kernel_clock_puts_no_kill_before_its_decision),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
