// SPDX-License-Identifier: BSD-2-Clause
#include <oomward/growth.h>

#include "agent/forecast.h"
#include "unit.h"

static uint64_t blamed_bytes(const struct growth *growth, uint64_t now_ns)
{
	return growth_fade(growth->gained_bytes, now_ns - growth->grew_ns, growth->pace_ns);
}

/* Returns the time of the last step. */
static uint64_t climb(struct growth *growth, uint64_t step_bytes, uint64_t every_ns, int steps)
{
	while (steps--)
		growth_update(growth, growth->level_bytes + step_bytes,
			      growth->measured_ns + every_ns, true);
	return growth->measured_ns;
}

static void a_gain_halves_every_half_life(void **state)
{
	(void)state;
	assert_int_equal(growth_decay(GIB, 0), GIB);
	assert_int_equal(growth_decay(GIB, 2 * GROWTH_HALF_LIFE_NS), GIB / 4);
	assert_in_range(growth_decay(1000 * MIB, GROWTH_HALF_LIFE_NS / 2), 700 * MIB, 714 * MIB);
	assert_int_equal(growth_decay(GIB, UINT64_MAX), 0);
}

static void a_burst_is_forgiven_within_seconds(void **state)
{
	struct growth growth = { 0 };
	uint64_t end_ns = climb(&growth, 4 * MIB, 4 * MILLISECOND_NS, 100);

	(void)state;
	assert_in_range(blamed_bytes(&growth, end_ns), 390 * MIB, 400 * MIB);
	assert_in_range(blamed_bytes(&growth, end_ns + 3 * SECOND_NS), 1, 4 * MIB);
}

static void a_leak_in_steps_is_remembered_between_them(void **state)
{
	struct growth growth = { 0 };
	uint64_t end_ns = climb(&growth, MIB, 2 * SECOND_NS, 60);

	(void)state;
	assert_in_range(blamed_bytes(&growth, end_ns + 2 * SECOND_NS), 18 * MIB, 24 * MIB);
}

static void a_trickle_does_not_keep_a_burst_alive(void **state)
{
	struct growth growth = { 0 };

	(void)state;
	climb(&growth, 4 * MIB, 4 * MILLISECOND_NS, 100);
	assert_in_range(blamed_bytes(&growth, climb(&growth, 4 * KIB, 100 * MILLISECOND_NS, 100)),
			0, 10 * MIB);
}

static void taking_back_what_was_just_freed_is_hardly_growth(void **state)
{
	struct growth growth;

	(void)state;
	growth_start(&growth, 100 * MIB, 0);
	for (int round = 0; round < 50; round++) {
		growth_update(&growth, 20 * MIB, growth.measured_ns + MILLISECOND_NS, true);
		climb(&growth, 4 * MIB, MILLISECOND_NS, 20);
	}
	assert_in_range(blamed_bytes(&growth, growth.measured_ns), 0, 12 * MIB);
}

static void a_forecast_needs_two_climbing_stretches(void **state)
{
	struct forecast forecast = { 0 };

	(void)state;
	forecast_note(&forecast, 1 * SECOND_NS, 0);
	forecast_note(&forecast, 2 * SECOND_NS, 500 * MIB);
	assert_int_equal(forecast_time_left_ms(&forecast, 100 * MIB), 0);
	forecast_note(&forecast, 3 * SECOND_NS, 510 * MIB);
	assert_in_range(forecast_time_left_ms(&forecast, 100 * MIB), 9999, 10000);
	forecast_note(&forecast, 4 * SECOND_NS, 510 * MIB);
	assert_int_equal(forecast_time_left_ms(&forecast, 100 * MIB), 0);
	assert_int_equal(forecast_time_left_ms(&forecast, 0), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_gain_halves_every_half_life),
		cmocka_unit_test(a_burst_is_forgiven_within_seconds),
		cmocka_unit_test(a_leak_in_steps_is_remembered_between_them),
		cmocka_unit_test(a_trickle_does_not_keep_a_burst_alive),
		cmocka_unit_test(taking_back_what_was_just_freed_is_hardly_growth),
		cmocka_unit_test(a_forecast_needs_two_climbing_stretches),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
