// SPDX-License-Identifier: BSD-2-Clause
/* What must hold for any snapshot. A failure prints its seed. */
#include <math.h>
#include <string.h>

#include "settings_from.h"
#include "stage.h"
#include "unit.h"

#define SEEDS 3000
#define PICK(array) (array)[below(COUNT_OF(array))]
#define CHECK(condition)                                                                           \
	do {                                                                                       \
		if (!(condition))                                                                  \
			fail_msg("seed %u: %s", seed, #condition);                                 \
	} while (0)

static const char configuration[] = "[rule precious]\nname = precious\nprotect = always\n"
				    "[rule tree]\nname = shell\nunit = tree\npriority = low\n"
				    "[rule group]\nname = piped\nunit = process-group\nshare = 1%\n"
				    "[rule slot]\ncgroup = /box/slot\nunit = slot\n"
				    "[rule team]\ncgroup = /box/b\nunit = cgroup\nprotect = last\n";
static const char *const domains[] = { "/", "/box", "/box/slot" };
static const char *const cgroups[] = { "/",           "/box",        "/box/a",
				       "/box/b",      "/box/b/deep", "/box/slot",
				       "/box/slot/1", "/box/slot/2", "/system.slice/a.service" };
static const char *const names[] = { "job", "job", "cc", "shell", "piped", "precious", "" };
static const int16_t adjustments[] = { 0, 0, 0, 0, 1000, 500, -500, -997, -1000 };

static uint32_t seed;
static uint64_t random_state;

static uint64_t below(uint64_t bound)
{
	random_state = random_state * 6364136223846793005 + 1442695040888963407;
	return (random_state >> 16) % bound;
}

/* Few distinct values, so that ties are common. */
static uint64_t quantity(uint64_t unit, bool is_extreme)
{
	static const uint64_t extremes[] = { 0, 1, UINT32_MAX, INT64_MAX, UINT64_MAX };

	return is_extreme && below(2) ? PICK(extremes) : below(4) * unit << below(4);
}

static void add_process(const char *cgroup, bool is_extreme)
{
	struct process_facts *process =
		stage_process(PICK(names), cgroup, quantity(4 * MIB, is_extreme));
	size_t index = (size_t)(process - stage.snapshot.processes);

	if (index < 2 && !below(3))
		process->pid = index ? STAGE_AGENT_PID : 1;
	process->oom_score_adj = PICK(adjustments);
	process->start_ns = STAGE_NOW_NS - quantity(SECOND_NS, is_extreme);
	process->grew_ns = STAGE_NOW_NS - quantity(SECOND_NS / 4, is_extreme);
	process->pace_ns = quantity(SECOND_NS / 8, is_extreme);
	process->cpu_ns = quantity(SECOND_NS, is_extreme);
	process->gained_bytes = quantity(MIB, is_extreme);
	process->shared_bytes = quantity(MIB, is_extreme);
	process->faults_per_s = (uint32_t)quantity(100, is_extreme);
	process->flags = below(40) ? 0 : PROCESS_DYING | PROCESS_STUCK;
	if (index && below(3))
		stage_adopt(&stage.snapshot.processes[below(index)], process);
}

static const struct settings *set_stage(bool is_extreme)
{
	static struct settings settings;
	const char *domain;
	size_t count;

	if (!settings.rule_count)
		settings = *settings_from(configuration);
	random_state = seed;
	settings.policy = (enum policy)(POLICY_BLAME + below(POLICY_COUNT - POLICY_BLAME));
	domain = PICK(domains);
	stage_begin(domain, is_extreme ? quantity(GIB, true) : 400 * MIB);
	count = seed % 100 ? below(24) : SNAPSHOT_MAX_PROCESSES;
	while (stage.snapshot.process_count < count) {
		const char *cgroup = PICK(cgroups);

		if (!strncmp(cgroup, domain, strlen(domain)))
			add_process(cgroup, is_extreme);
	}
	for (size_t i = 1; i < stage.snapshot.cgroup_count; i++) {
		stage.snapshot.cgroups[i].kills_as_group = !below(4);
		stage.snapshot.cgroups[i].usage_bytes = quantity(16 * MIB, is_extreme);
		stage.snapshot.cgroups[i].reserved_bytes =
			below(4) ? 0 : quantity(16 * MIB, is_extreme);
		stage.clues.marks[i] = below(12) ? 0 : MARK_OMIT;
	}
	return &settings;
}

static bool is_protected(const struct process_facts *process)
{
	return process->pid <= STAGE_AGENT_PID || process->oom_score_adj == -1000 ||
	       !strcmp(process->comm, "precious") || stage.clues.marks[process->cgroup_index];
}

static void check_victim(const struct decision *decision)
{
	const struct snapshot *snapshot = &stage.snapshot;
	const struct job *victim = decision->jobs;

	for (size_t i = 0; i < snapshot->process_count; i++)
		if (decision->standings[i].head == victim->process_index)
			CHECK(!is_protected(&snapshot->processes[i]) &&
			      !(snapshot->processes[i].flags & PROCESS_DYING));
	if (victim->unit == UNIT_CGROUP)
		CHECK(snapshot_cgroup_within(snapshot,
					     decision->standings[victim->process_index].root,
					     snapshot->domain_index));
	for (size_t i = 1; i < decision->job_count; i++)
		CHECK(shield_tier(decision->jobs[i].shield) >= shield_tier(victim->shield));
}

static void the_victim_is_never_protected_and_never_reaches_outside_the_domain(void **state)
{
	size_t kills = 0;

	(void)state;
	for (seed = 1; seed <= SEEDS; seed++) {
		const struct decision *decision = stage_decide_with(set_stage(seed % 2));

		if (decision->verdict != VERDICT_KILL)
			continue;
		check_victim(decision);
		kills++;
	}
	assert_true(kills > SEEDS / 2);
}

static void swap_processes(uint16_t a, uint16_t b)
{
	struct process_facts *processes = stage.snapshot.processes, moved = processes[a];

	processes[a] = processes[b];
	processes[b] = moved;
	for (size_t i = 0; i < stage.snapshot.process_count; i++)
		if (processes[i].parent_index == a || processes[i].parent_index == b)
			processes[i].parent_index = processes[i].parent_index == a ? b : a;
}

static void the_order_of_the_input_changes_nothing(void **state)
{
	static struct decision before;

	(void)state;
	for (seed = 1; seed <= SEEDS; seed++) {
		const struct settings *settings = set_stage(seed % 2);
		const struct decision *after;

		before = *stage_decide_with(settings);
		for (uint32_t i = 1; i < stage.snapshot.process_count; i++)
			swap_processes((uint16_t)i, (uint16_t)below(i + 1));
		after = stage_decide_with(settings);
		CHECK(after->verdict == before.verdict && after->co_runners == before.co_runners);
		CHECK(after->job_count == before.job_count);
		for (size_t i = 0; i < before.job_count; i++)
			CHECK(after->jobs[i].pid == before.jobs[i].pid &&
			      after->jobs[i].badness == before.jobs[i].badness);
	}
}

/* UBSan is watching too. */
static void extremes_neither_overflow_nor_divide_by_zero(void **state)
{
	(void)state;
	for (seed = 1; seed <= SEEDS; seed++) {
		const struct decision *decision = stage_decide_with(set_stage(true));

		for (const struct job *job = decision->jobs;
		     job < decision->jobs + decision->job_count; job++) {
			CHECK(isfinite(job->badness));
			CHECK(job->freed_bytes >=
			      stage.snapshot.processes[job->process_index].freed_bytes);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			the_victim_is_never_protected_and_never_reaches_outside_the_domain),
		cmocka_unit_test(the_order_of_the_input_changes_nothing),
		cmocka_unit_test(extremes_neither_overflow_nor_divide_by_zero),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
