// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "config/config.h"
#include "fake_host.h"
#include "limits/limits.h"
#include "unit.h"

#define PID 7
#define SLOT "/htcondor/condor_x_slot1@n"
#define AD "PeriodicHold = MemoryUsage > 200\n"

static struct settings settings;
static struct limits limits;

/* A process in a root of its own, whose ad is at `path` there. */
static void stage_job(const char *path, unsigned int uid)
{
	char text[256];
	int length =
		snprintf(text, sizeof(text), "X_CONDOR_JOB_AD=/no%c_CONDOR_JOB_AD=%s", 0, path);

	fake_write_bytes("proc/7/environ", text, (size_t)length + 1);
	snprintf(text, sizeof(text),
		 "Uid:\t%u\t0\nGid:\t%u\t0\nGroups:\t \nVmSize:\t 102400 kB\nVmRSS:\t 10240 kB\n"
		 "PPid:\t6\n",
		 uid, uid);
	fake_write("proc/7/status", text);
	fake_write("proc/7/comm", "payload\n");
	fake_write("proc/7/cgroup", "0::" SLOT "/a\n");
	fake_write("proc/7/root/scratch/.job.ad", AD);
	config_defaults(&settings);
}

static void assert_next(const struct limit **limit, const char *name, uint64_t limit_mib,
			uint64_t used_mib)
{
	assert_string_equal((*limit)->name, name);
	assert_int_equal((*limit)->limit_bytes, limit_mib * MIB);
	assert_int_equal((*limit)->used_bytes, used_mib * MIB);
	++*limit;
}

static void configure(const char *text)
{
	char buffer[CONFIG_PROBLEM_BYTES];
	struct text problem = text_in(buffer, sizeof(buffer));

	fake_write("conf", text);
	assert_int_equal(config_read(&settings, fake_path("conf"), &problem), 0);
}

static void every_source_is_listed_by_room(void **state)
{
	const struct limit *limit;

	stage_job("/scratch/.job.ad", 1000);
	fake_write("proc/7/limits", "Max data size             unlimited   unlimited   bytes\n"
				    "Max resident set          314572800   unlimited   bytes\n"
				    "Max address space         524288000   unlimited   bytes\n");
	fake_write("cgroups/htcondor/memory.max", "629145600\n");
	fake_write("cgroups/htcondor/memory.current", "618659840\n");
	fake_write("cgroups" SLOT "/memory.high", "419430400\n");
	fake_write("cgroups" SLOT "/memory.swap.max", "0\n");
	fake_write("cgroups" SLOT "/memory.current", "52428800\n");
	fake_write("cgroups" SLOT "/a/memory.max", "max\n");
	configure("[agent]\nmin-available = 25%\n"
		  "[rule slots]\ncgroup = /htcondor/*\nlimit = 100M\n"
		  "[rule payloads]\nname = payload\nlimit = 30M\n"
		  "[rule others]\nname = other\nlimit = 1M\n");

	assert_int_equal(limits_find(*state, &settings, PID, NULL, &limits), 0);
	limit = limits.each;
	assert_int_equal(limit->cgroup_length, strlen("/htcondor"));
	assert_next(&limit, "memory.max", 600, 590);
	assert_next(&limit, "payloads", 30, 10);
	assert_next(&limit, "slots", 100, 50);
	assert_next(&limit, "PeriodicHold", 200, 50);
	assert_next(&limit, "RLIMIT_RSS", 300, 10);
	assert_next(&limit, "memory.high", 400, 50);
	assert_next(&limit, "RLIMIT_AS", 500, 100);
	assert_next(&limit, "min-available", 768, 256);
	assert_next(&limit, "MemTotal", 1024, 256);
	assert_next(&limit, "memory.swap.max", 0, 0);
	assert_int_equal(limit - limits.each, limits.count);
	limits_free(&limits);
	assert_int_equal(limits_job_bytes(*state, PID), 200 * MIB);
	assert_int_equal(limits_find(*state, &settings, PID + 1, NULL, &limits), -ESRCH);
}

static void a_v1_container_sees_the_limits_above_it(void **state)
{
	struct host *host = *state;
	const struct limit *limit;

	host->is_v1 = true;
	stage_job("", 0);
	fake_write("proc/7/cgroup", "4:memory:/docker/out-of-sight\n");
	fake_write("cgroups/memory.limit_in_bytes", "9223372036854771712\n");
	fake_write("cgroups/memory.stat", "hierarchical_memory_limit 104857600\n"
					  "hierarchical_memsw_limit 209715200\n"
					  "total_swap 157286400\n");
	assert_int_equal(limits_find(host, &settings, PID, NULL, &limits), 0);
	limit = limits.each;
	assert_next(&limit, "memory.memsw.limit_in_bytes", 200, 150);
	assert_next(&limit, "memory.limit_in_bytes", 100, 0);
	assert_next(&limit, "MemTotal", 1024, 256);
	limits_free(&limits);
	assert_int_equal(limits_job_bytes(host, PID), 0);
}

static void a_margin_counts_the_cores_of_the_cpuset(void **state)
{
	const struct limit *limit;

	stage_job("", 1000);
	fake_write("cgroups/htcondor/cpuset.cpus.effective", "0-1,8\n");
	fake_write("cgroups" SLOT "/memory.max", "419430400\n");
	configure("cgroup = /htcondor\nmargin-per-core = 10M\nmin-available = 90%\n");
	assert_int_equal(limits_find(*state, &settings, PID, NULL, &limits), 0);
	limit = limits.each;
	assert_next(&limit, "margin-per-core", 370, 0);
	assert_next(&limit, "memory.max", 400, 0);
	assert_next(&limit, "MemTotal", 1024, 256);
	assert_int_equal(limit - limits.each, limits.count);
	limits_free(&limits);
}

static void the_pilots_ad_binds_the_slot(void **state)
{
	stage_job("/scratch/.job.ad", 1000);
	fake_write("proc/7/limits", "Max resident set          1048576   unlimited   bytes\n");
	fake_write("proc/6/status", "PPid:\t1\nUid:\t1000\nGid:\t1000\nGroups:\t \n");
	fake_write("proc/6/environ", "_CONDOR_JOB_AD=/ad");
	fake_write("proc/6/cgroup", "0::" SLOT "/pilot\n");
	assert_int_equal(limits_job_bytes(*state, PID), 200 * MIB);
	fake_write("proc/6/root/ad", "PeriodicRemove = MemoryUsage > 900\n");
	assert_int_equal(limits_job_bytes(*state, PID), 900 * MIB);
	fake_write("proc/6/cgroup", "0::" SLOT "2\n");
	assert_int_equal(limits_job_bytes(*state, PID), 200 * MIB);
}

static void assert_refused(const struct host *host, const char *problem)
{
	struct job_policies policies;

	job_ad_of_process(host, PID, &policies);
	assert_string_equal(policies.problem, problem);
	assert_int_equal(policies.each[1].limit_bytes, 0);
}

static void a_job_cannot_point_outside_its_root(void **state)
{
	char *outside = strdup(fake_path("outside"));

	stage_job("/link", 1000);
	fake_write("outside", AD);
	assert_int_equal(symlink(outside, fake_path("proc/7/root/link")), 0);
	free(outside);
	assert_refused(*state, "cannot open it: No such file or directory");
	stage_job("/../../../outside", 1000);
	assert_refused(*state, "cannot open it: No such file or directory");
}

static void a_job_cannot_borrow_roots_rights(void **state)
{
	stage_job("/scratch/.job.ad", 1000);
	assert_int_equal(chmod(fake_path("proc/7/root/scratch/.job.ad"), geteuid() ? 0 : 0660), 0);
	assert_refused(*state, "cannot open it: Permission denied");
}

static void a_silent_pipe_holds_nobody_up(void **state)
{
	struct job_policies policies;

	stage_job("/pipe", 1000);
	assert_int_equal(mkfifo(fake_path("proc/7/root/pipe"), 0644), 0);
	assert_refused(*state, "it is not a regular file");
	job_ad_from_file(fake_path("proc/7/root/pipe"), &policies);
	assert_string_equal(policies.problem, "reading it takes too long");
	job_ad_from_file("/dev/zero", &policies);
	assert_string_equal(policies.problem, "it is larger than 1 MiB");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		HOST_TEST(every_source_is_listed_by_room),
		HOST_TEST(a_v1_container_sees_the_limits_above_it),
		HOST_TEST(a_margin_counts_the_cores_of_the_cpuset),
		HOST_TEST(the_pilots_ad_binds_the_slot),
		HOST_TEST(a_job_cannot_point_outside_its_root),
		HOST_TEST(a_job_cannot_borrow_roots_rights),
		HOST_TEST(a_silent_pipe_holds_nobody_up),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
