// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <stdlib.h>

#include "fake_host.h"
#include "unit.h"

#define PRESSURE                                                                                   \
	"some avg10=12.50 avg60=1.00 avg300=0.00 total=900\n"                                      \
	"full avg10=2.25 avg60=0.00 avg300=0.00 total=70\n"

static void v2_lists_the_machine_and_limited_cgroups(void **state)
{
	struct host_domain *domains;

	fake_write("cgroups/z/memory.high", "2048\n");
	fake_write("cgroups/a/memory.max", "max\n");
	fake_write("cgroups/a/b/memory.max", "4096\n");
	fake_write("cgroups/a/b/memory.current", "4000\n");
	fake_write("cgroups/a/b/memory.stat",
		   "anon 1\ninactive_file 1000\nactive_file 200\nslab_reclaimable 30\n");
	fake_write("cgroups/a/b/memory.pressure", PRESSURE);
	assert_int_equal(host_list_domains(*state, &domains), 3);
	assert_string_equal(domains[0].path, "/");
	assert_int_equal(domains[0].limit_bytes, GIB);
	assert_int_equal(domains[0].usage_bytes, 768 * MIB);
	assert_int_equal(domains[0].unreclaimable_bytes, 256 * MIB);
	assert_false(domains[0].pressure.known);
	assert_string_equal(domains[1].path, "/a/b");
	assert_int_equal(domains[1].limit_bytes, 4096);
	assert_int_equal(domains[1].unreclaimable_bytes, 2770);
	assert_true(domains[1].pressure.some_percent == 12.5);
	assert_int_equal(domains[1].pressure.full_us, 70);
	assert_int_not_equal(domains[1].id, domains[2].id);
	assert_int_equal(domains[2].limit_bytes, 2048);
	free(domains);
}

static void hybrid_takes_pressure_from_the_unified_hierarchy(void **state)
{
	struct host *host = *state;
	struct host_domain *domains;

	host->is_v1 = true;
	fake_write("cgroups/none/memory.limit_in_bytes", "9223372036854771712\n");
	fake_write("cgroups/a/memory.limit_in_bytes", "4096\n");
	fake_write("cgroups/a/memory.memsw.limit_in_bytes", "8192\n");
	fake_write("cgroups/a/memory.usage_in_bytes", "4000\n");
	fake_write("cgroups/a/memory.stat", "active_file 7\ntotal_active_file 1000\n");
	fake_write("unified/a/memory.pressure", PRESSURE);
	assert_int_equal(host_list_domains(host, &domains), 2);
	assert_int_equal(domains[1].limits.with_swap_bytes, 8192);
	assert_int_equal(domains[1].unreclaimable_bytes, 3000);
	assert_true(domains[1].pressure.known);
	free(domains);
}

static void a_process_is_in_its_memory_cgroup(void **state)
{
	char cgroup[CGROUP_PATH_BYTES];
	struct host *host = *state;

	fake_write("proc/7/cgroup", "5:name=memory:/named\n4:cpu,memory:/v1:a\n0::/v2:b\n");
	assert_int_equal(host_process_cgroup(host, 7, cgroup), 0);
	assert_string_equal(cgroup, "/v2:b");
	host->is_v1 = true;
	assert_int_equal(host_process_cgroup(host, 7, cgroup), 0);
	assert_string_equal(cgroup, "/v1:a");
	assert_int_equal(host_process_cgroup(host, 8, cgroup), -ESRCH);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		HOST_TEST(v2_lists_the_machine_and_limited_cgroups),
		HOST_TEST(hybrid_takes_pressure_from_the_unified_hierarchy),
		HOST_TEST(a_process_is_in_its_memory_cgroup),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
