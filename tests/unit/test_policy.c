// SPDX-License-Identifier: BSD-2-Clause
#include "stage.h"
#include "unit.h"

#define assert_kills(configuration, name)                                                          \
	do {                                                                                       \
		assert_int_equal(stage_decide(configuration)->verdict, VERDICT_KILL);              \
		assert_string_equal(stage.decision.jobs[0].comm, name);                            \
	} while (0)

static struct process_facts *leaker(const char *cgroup, uint64_t bytes)
{
	return stage_grow(stage_process("leaker", cgroup, bytes), bytes, 2 * SECOND_NS, 0);
}

static void growth_outweighs_size(void **state)
{
	(void)state;
	stage_begin("/box", 400 * MIB);
	stage_process("service", "/box", 380 * MIB);
	leaker("/box", 20 * MIB);
	assert_kills("", "leaker");
	assert_kills("policy = growth", "leaker");
	assert_kills("policy = lesser-evil", "leaker");
	assert_kills("policy = size", "service");
	assert_kills("policy = kernel", "service");
	assert_kills("policy = overuse", "service");
	assert_kills("policy = overuse\n[rule a]\nname = leaker\nshare = 2M", "leaker");
	assert_int_equal(stage.decision.co_runners, 1);
}

static void size_decides_when_nothing_grows(void **state)
{
	(void)state;
	stage_begin("/", GIB);
	stage_process("small", "/a", 300 * MIB);
	stage_process("large", "/b", 700 * MIB);
	assert_kills("", "large");
}

static void a_slow_leak_outweighs_a_start_that_is_over(void **state)
{
	(void)state;
	for (uint64_t kib_per_s = 128; kib_per_s <= 8192; kib_per_s *= 4) {
		stage_begin("/", GIB);
		stage_grow(stage_process("young", "/a", 600 * MIB), 600 * MIB, SECOND_NS,
			   10 * SECOND_NS);
		stage_grow(stage_process("leaker", "/b", 400 * MIB), 40 * kib_per_s * KIB,
			   40 * SECOND_NS, 0);
		assert_kills("", "leaker");
	}
}

static void the_last_resort_waits_for_every_other_candidate(void **state)
{
	struct process_facts *flat;

	(void)state;
	stage_begin("/pod", 400 * MIB);
	leaker("/pod/a", 200 * MIB)->oom_score_adj = -997;
	flat = stage_process("flat", "/pod/b", 200 * MIB);
	assert_kills("", "flat");
	flat->freed_bytes = MIB;
	assert_kills("", "leaker");
}

static void nothing_is_killed_in_vain(void **state)
{
	(void)state;
	stage_begin("/box", 200 * MIB);
	stage_process("small", "/box", 3 * MIB);
	assert_int_equal(stage_decide("")->verdict, VERDICT_NO_VICTIM);
	assert_string_equal(stage.decision.reason, "tmpfs");
	leaker("/box", 190 * MIB)->oom_score_adj = -1000;
	assert_int_equal(stage_decide("")->verdict, VERDICT_NO_VICTIM);
	assert_string_equal(stage.decision.reason, "protected");
}

static void a_small_writer_that_still_fills_is_a_candidate(void **state)
{
	(void)state;
	stage_begin("/box", 200 * MIB);
	stage_process("service", "/box", 100 * MIB);
	leaker("/box", 98 * MIB)->freed_bytes = 2 * MIB;
	assert_kills("", "leaker");
}

static void a_lone_job_is_left_to_the_kernel_but_not_on_the_machine(void **state)
{
	(void)state;
	stage_begin("/box", 64 * MIB);
	leaker("/box", 64 * MIB);
	assert_int_equal(stage_decide("")->verdict, VERDICT_DEFER);
	stage_begin("/", GIB);
	leaker("/box", GIB);
	assert_kills("", "leaker");
}

static void no_second_victim_while_the_first_frees_its_memory(void **state)
{
	struct process_facts *first;

	(void)state;
	stage_begin("/box", 400 * MIB);
	stage_process("service", "/box", 100 * MIB);
	stage_process("neighbour", "/box", 50 * MIB);
	first = leaker("/box", 250 * MIB);
	first->flags = PROCESS_DYING;
	assert_int_equal(stage_decide("")->verdict, VERDICT_WAIT);
	first->flags |= PROCESS_STUCK;
	assert_kills("", "service");
}

static void a_build_is_blamed_as_one(void **state)
{
	struct process_facts *make;

	(void)state;
	stage_begin("/box", 360 * MIB);
	stage_process("desktop", "/box", 250 * MIB);
	make = stage_process("make", "/box", MIB);
	for (uint64_t i = 0; i < 20; i++)
		stage_adopt(make, stage_grow(stage_process("cc", "/box", 5 * MIB), 5 * MIB,
					     10 * MILLISECOND_NS, i * 200 * MILLISECOND_NS));
	assert_kills("", "cc");
	assert_int_equal(stage.decision.jobs[0].unit, UNIT_SWARM);
}

static void children_born_at_once_are_blamed_as_one(void **state)
{
	struct process_facts *parent;

	(void)state;
	stage_begin("/box", 80 * MIB);
	stage_process("service", "/box", 40 * MIB);
	stage_grow(stage_process("newcomer", "/box", 6 * MIB), 6 * MIB, 10 * MILLISECOND_NS,
		   150 * MILLISECOND_NS);
	parent = stage_process("parent", "/box", MIB);
	for (uint64_t i = 0; i < 8; i++)
		stage_adopt(parent, stage_grow(stage_process("child", "/box", 4 * MIB), 4 * MIB,
					       10 * MILLISECOND_NS, i * MILLISECOND_NS));
	assert_kills("", "child");
	assert_int_equal(stage.decision.jobs[0].processes, 8);
}

static void a_thinned_swarm_is_still_one(void **state)
{
	struct process_facts *parent;

	(void)state;
	stage_begin("/box", 100 * MIB);
	stage_process("service", "/box", 35 * MIB);
	parent = stage_process("parent", "/box", MIB);
	for (uint64_t i = 0; i < 20; i++)
		stage_adopt(parent, stage_grow(stage_process("child", "/box", 3 * MIB), 3 * MIB,
					       10 * MILLISECOND_NS, SECOND_NS));
	assert_kills("", "service");
	stage.swarm_group = parent->process_group;
	assert_kills("", "child");
}

static void a_group_kill_above_the_domain_does_not_count(void **state)
{
	(void)state;
	stage_begin("/pod/box", 400 * MIB);
	stage_cgroup("/pod")->kills_as_group = true;
	stage_process("service", "/pod/box/a", 200 * MIB);
	leaker("/pod/box/a", 200 * MIB);
	assert_kills("", "leaker");
	assert_int_equal(stage.decision.jobs[0].unit, UNIT_PROCESS);
	stage_process("other", "/pod/box/b", 10 * MIB);
	stage_cgroup("/pod/box/a")->kills_as_group = true;
	assert_int_equal(stage_decide("")->jobs[0].unit, UNIT_CGROUP);
	assert_int_equal(stage.decision.jobs[0].processes, 2);
}

static void a_payload_is_its_tree_under_the_pilot(void **state)
{
	struct process_facts *pilot, *wrapper;

	(void)state;
	stage_begin("/slot", 400 * MIB);
	pilot = stage_process("pilot", "/slot", 2 * MIB);
	wrapper = stage_process("wrapper", "/slot", 2 * MIB);
	stage_adopt(pilot, stage_process("payload", "/slot", 250 * MIB));
	stage_adopt(pilot, wrapper);
	stage_adopt(wrapper, leaker("/slot", 140 * MIB));
	assert_kills("[rule slot]\ncgroup = /slot\nunit = slot", "leaker");
	assert_int_equal(stage.decision.jobs[0].unit, UNIT_TREE);
	assert_int_equal(stage.decision.jobs[0].processes, 2);
}

static void only_root_or_the_domains_owner_can_exempt_a_cgroup(void **state)
{
	struct cgroup_facts *hog;

	(void)state;
	stage_begin("/", GIB);
	stage_process("service", "/service", 500 * MIB);
	leaker("/user/hog", 500 * MIB);
	hog = stage_cgroup("/user/hog");
	stage.clues.marks[hog - stage.snapshot.cgroups] = MARK_OMIT;
	assert_kills("", "service");
	hog->owner_uid = 1000;
	assert_kills("", "leaker");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(growth_outweighs_size),
		cmocka_unit_test(size_decides_when_nothing_grows),
		cmocka_unit_test(a_slow_leak_outweighs_a_start_that_is_over),
		cmocka_unit_test(the_last_resort_waits_for_every_other_candidate),
		cmocka_unit_test(nothing_is_killed_in_vain),
		cmocka_unit_test(a_small_writer_that_still_fills_is_a_candidate),
		cmocka_unit_test(a_lone_job_is_left_to_the_kernel_but_not_on_the_machine),
		cmocka_unit_test(no_second_victim_while_the_first_frees_its_memory),
		cmocka_unit_test(a_build_is_blamed_as_one),
		cmocka_unit_test(children_born_at_once_are_blamed_as_one),
		cmocka_unit_test(a_thinned_swarm_is_still_one),
		cmocka_unit_test(a_group_kill_above_the_domain_does_not_count),
		cmocka_unit_test(a_payload_is_its_tree_under_the_pilot),
		cmocka_unit_test(only_root_or_the_domains_owner_can_exempt_a_cgroup),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
