// SPDX-License-Identifier: BSD-2-Clause
#include "log/outcome.h"
#include "unit.h"

static struct outcome_memory memory;

static int forget(void **state)
{
	(void)state;
	memory = (struct outcome_memory){ 0 };
	return 0;
}

static struct outcome at(uint64_t second, enum event event, const char *path, uint64_t incident,
			 uint64_t oom_id)
{
	return outcome_of(&memory, &(struct record){ .event = event,
						     .mono_ns = second * SECOND_NS,
						     .domain.path = path,
						     .incident = incident,
						     .oom_id = oom_id });
}

static void a_group_kill_is_one_lost_race(void **state)
{
	struct outcome first = at(1, EVENT_KERNEL_KILL, "/a", 0, 7);
	struct outcome second = at(1, EVENT_KERNEL_KILL, "/a", 0, 7);

	(void)state;
	assert_true(first.is_new_oom && first.is_lost_race && first.needs_history);
	assert_false(second.is_new_oom || second.is_lost_race || second.needs_history);
	assert_true(at(2, EVENT_KERNEL_KILL, "/a", 0, 8).is_lost_race);
}

static void standing_aside_excuses_one_kill_in_its_own_domain(void **state)
{
	(void)state;
	assert_true(at(1, EVENT_DEFER, "/a", 1, 0).needs_history);
	assert_true(at(2, EVENT_KERNEL_KILL, "/b", 0, 1).is_lost_race);
	assert_false(at(2, EVENT_KERNEL_KILL, "/a", 0, 2).is_lost_race);
	assert_true(at(60, EVENT_KERNEL_KILL, "/a", 0, 3).is_lost_race);
	at(100, EVENT_DEFER, "/a", 2, 0);
	assert_true(at(500, EVENT_KERNEL_KILL, "/a", 0, 4).is_lost_race);
}

static void it_excuses_every_kill_of_the_same_incident(void **state)
{
	(void)state;
	at(1, EVENT_NO_VICTIM, "/", 1, 0);
	for (uint64_t oom_id = 1; oom_id < 5; oom_id++) {
		struct outcome outcome = at(2, EVENT_KERNEL_KILL, "/", 1, oom_id);

		assert_true(outcome.is_new_oom);
		assert_false(outcome.is_lost_race || outcome.needs_history);
	}
}

static void an_overtaken_preemption_has_its_history_already(void **state)
{
	struct outcome outcome;

	(void)state;
	at(1, EVENT_PREEMPT, "/a", 1, 0);
	outcome = at(1, EVENT_KERNEL_KILL, "/a", 0, 1);
	assert_true(outcome.is_lost_race && !outcome.needs_history);
	at(10, EVENT_PREEMPT, "/a", 2, 0);
	assert_true(at(60, EVENT_KERNEL_KILL, "/a", 0, 2).needs_history);
}

static void a_history_starts_after_the_previous_incident(void **state)
{
	(void)state;
	assert_int_equal(at(1, EVENT_PREEMPT, "/a", 1, 0).history_from_ns, 0);
	assert_int_equal(at(5, EVENT_PREEMPT, "/a", 2, 0).history_from_ns, SECOND_NS);
	assert_int_equal(at(6, EVENT_PREEMPT, "/a", 2, 0).history_from_ns, SECOND_NS);
	assert_false(at(7, EVENT_WARN, "/a", 3, 0).needs_history);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(a_group_kill_is_one_lost_race, forget),
		cmocka_unit_test_setup(standing_aside_excuses_one_kill_in_its_own_domain, forget),
		cmocka_unit_test_setup(it_excuses_every_kill_of_the_same_incident, forget),
		cmocka_unit_test_setup(an_overtaken_preemption_has_its_history_already, forget),
		cmocka_unit_test_setup(a_history_starts_after_the_previous_incident, forget),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
