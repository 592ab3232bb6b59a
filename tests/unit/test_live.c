// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>

#include "fake_host.h"
#include "live/address_space.h"
#include "live/follower.h"
#include "unit.h"

static void an_address_space_has_its_sizes_and_gaps(void **state)
{
	struct address_space space;

	assert_int_equal(address_space_read(*state, 7, &space), -ESRCH);
	fake_write("proc/7/status", "Name:\tVmSize: 9\nVmSize:\t 1000 kB\nVmRSS:\t 300 kB\n"
				    "RssAnon:\t 200 kB\nVmSwap:\t 100 kB\n");
	assert_int_equal(address_space_read(*state, 7, &space), 0);
	assert_int_equal(space.untouched_bytes, 600 * KIB);
	assert_false(space.has_regions);

	fake_write("proc/7/maps", "1000-2000 r-xp 0 00:00 1 /a\n2000-3000 rw-p 0 00:00 0\n"
				  "4000-5000 rw-p 0 00:00 0\n8000-9000 rw-p 0 00:00 0 [heap]\n"
				  "100009000-10000a000 rw-p 0 00:00 0 [stack]\n"
				  "ffffffffff600000-ffffffffff601000 --xp 0 00:00 0 [vsyscall]\n");
	assert_int_equal(address_space_read(*state, 7, &space), 0);
	assert_int_equal(space.region_count, 5);
	assert_memory_equal(&space.free, (&(struct gaps){ 4, 4 * GIB + 20 * KIB, 4 * GIB }),
			    sizeof(space.free));
	assert_memory_equal(&space.holes, (&(struct gaps){ 2, 16 * KIB, 12 * KIB }),
			    sizeof(space.holes));
}

static struct record_domain forecast_at(uint64_t id, uint64_t now_s)
{
	static struct follower follower = {
		.sample_count = 3,
		.samples = { { .sample.domain = { .id = 5, .time_left_ms = 1 } },
			     { .mono_ns = 10 * SECOND_NS,
			       .sample.domain = { .id = 5,
						  .time_left_ms = 60000,
						  .stall_ms = 900 } },
			     { .mono_ns = 10 * SECOND_NS, .sample.domain = { .id = 6 } } },
	};
	struct record_domain domain = { .id = id };

	follower_forecast(&follower, now_s * SECOND_NS, &domain);
	return domain;
}

static void a_forecast_counts_down_and_then_lapses(void **state)
{
	(void)state;
	assert_int_equal(forecast_at(5, 11).time_left_ms, 59000);
	assert_int_equal(forecast_at(5, 11).stall_ms, 900);
	assert_int_equal(forecast_at(5, 14).time_left_ms, 56000);
	assert_int_equal(forecast_at(5, 14).stall_ms, 0);
	assert_int_equal(forecast_at(5, 17).time_left_ms, 0);
	assert_int_equal(forecast_at(6, 11).time_left_ms, 0);
	assert_int_equal(forecast_at(7, 11).time_left_ms, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		HOST_TEST(an_address_space_has_its_sizes_and_gaps),
		cmocka_unit_test(a_forecast_counts_down_and_then_lapses),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
