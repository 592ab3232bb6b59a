// SPDX-License-Identifier: BSD-2-Clause
#include "agent/matcher.h"

#include <string.h>

#include "action/realtime.h"
#include "agent/agent.h"
#include "base/thread.h"
#include "policy/rules.h"
#include "snapshot/snapshot.h"

#define STACK_BYTES (15 * KIB)
#define CACHE_SLOTS 512
#define CACHE_PROBES 8
#define BATCH_LENGTH 32
/* A program can rewrite its arguments, and an attribute can change and keep its size. */
#define FRESH_FOR_NS (2 * SECOND_NS)

struct clue {
	uint64_t key;
	uint64_t value;
	uint64_t read_ns;
};

struct question {
	uint64_t key;
	uint64_t answer;
	const char *cgroup; /* or else: */
	uint32_t tid;
};

static struct clue cache[CACHE_SLOTS];
static uint64_t generation;

/* The reader owns all of it from `asked` until as many are `answered`. */
static struct {
	struct question questions[BATCH_LENGTH];
	char paths[2 * CGROUP_PATH_BYTES];
	size_t count, paths_bytes, collected;
	const struct settings *settings;
	struct bell asked, progress;
	_Atomic size_t answered;
} batch;

static void answer(struct question *question)
{
	if (question->cgroup)
		question->answer = clues_read_marks(question->cgroup);
	else if (!clues_read_program(batch.settings, question->tid, &question->answer))
		question->answer = clues_cautious_rules(batch.settings);
}

static void *read_batches(void *unused)
{
	(void)unused;
	for (uint32_t served = 0;; served++) {
		while (batch.asked.rings == served)
			bell_wait(&batch.asked, served, 0);
		for (size_t i = 0, count = batch.count; i < count; i++) {
			answer(&batch.questions[i]);
			batch.answered = i + 1;
		}
		bell_ring(&batch.progress);
	}
}

int matcher_start(void)
{
	return realtime_start_thread(&agent.kernel, "matcher", STACK_BYTES, PRIORITY_MATCHER,
				     read_batches);
}

void matcher_forget(void)
{
	generation++;
}

static uint64_t mixed(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15;
	return hash ^ hash >> 32;
}

/* The slot that holds the key, or else the stalest near it. */
static struct clue *slot_for(uint64_t key)
{
	struct clue *stalest = &cache[key % CACHE_SLOTS];

	for (size_t probe = 0; probe < CACHE_PROBES; probe++) {
		struct clue *clue = &cache[(key + probe) % CACHE_SLOTS];

		if (clue->key == key)
			return clue;
		if (clue->read_ns < stalest->read_ns)
			stalest = clue;
	}
	return stalest;
}

/* Returns whether the reader is free for another batch. */
static bool collect(uint64_t now_ns)
{
	for (size_t answered = batch.answered; batch.collected < answered; batch.collected++) {
		const struct question *question = &batch.questions[batch.collected];

		*slot_for(question->key) = (struct clue){ question->key, question->answer, now_ns };
	}
	if (batch.collected < batch.count)
		return false;
	batch.count = batch.paths_bytes = batch.collected = 0;
	batch.answered = 0;
	return true;
}

struct pass {
	uint64_t stale_before_ns;
	bool may_ask;
	bool lacks_some;
};

/* Returns a question to complete if the clue must be read. `value` stays as it is if unknown. */
static struct question *recall(struct pass *pass, uint64_t key, uint64_t *value)
{
	const struct clue *clue = slot_for(key);

	if (clue->key == key)
		*value = clue->value;
	else
		pass->lacks_some = true;
	if ((clue->key == key && clue->read_ns >= pass->stale_before_ns) || !pass->may_ask ||
	    batch.count == BATCH_LENGTH ||
	    batch.paths_bytes + CGROUP_PATH_BYTES > sizeof(batch.paths))
		return NULL;
	batch.questions[batch.count] = (struct question){ .key = key };
	return &batch.questions[batch.count++];
}

static void recall_marks(struct pass *pass, const struct snapshot *snapshot, struct clues *clues)
{
	for (size_t i = 0; i < snapshot->cgroup_count; i++) {
		const struct cgroup_facts *cgroup = &snapshot->cgroups[i];
		struct question *question = NULL;
		uint64_t marks = 0;

		if (cgroup->attribute_stamp)
			question = recall(
				pass, mixed(mixed(0, cgroup->handle.id), cgroup->attribute_stamp),
				&marks);
		clues->marks[i] = (uint8_t)marks;
		if (!question)
			continue;
		question->cgroup = snapshot_path(snapshot, i, batch.paths + batch.paths_bytes);
		batch.paths_bytes += strlen(question->cgroup) + 1;
	}
}

static void recall_programs(struct pass *pass, const struct snapshot *snapshot, struct clues *clues)
{
	bool are_needed = rules_needing_program(agent.settings);
	uint64_t cautious_rules = clues_cautious_rules(agent.settings);

	for (size_t i = 0; i < snapshot->process_count; i++) {
		const struct process_facts *process = &snapshot->processes[i];
		uint64_t key = mixed(mixed(mixed(~generation, process->pid), process->start_ns),
				     process->exec_count);
		struct question *question = NULL;

		clues->program_rules[i] = cautious_rules;
		if (are_needed && !(process->flags & PROCESS_DYING))
			question = recall(pass, key, &clues->program_rules[i]);
		if (question)
			question->tid = process->living_tid ?: process->pid;
	}
}

void matcher_fill(const struct snapshot *snapshot, struct clues *clues, uint64_t patience_ns)
{
	uint64_t now_ns = clock_mono_ns(), deadline_ns = now_ns + patience_ns;
	/* Reading takes memory, so when it is short, old news will do. */
	uint64_t stale_before_ns = patience_ns ? 0 : minus_u64(now_ns, FRESH_FOR_NS);

	for (;; now_ns = clock_mono_ns()) {
		uint32_t progress = batch.progress.rings;
		struct pass pass = { stale_before_ns, collect(now_ns), false };

		recall_marks(&pass, snapshot, clues);
		recall_programs(&pass, snapshot, clues);
		if (pass.may_ask && batch.count) {
			batch.settings = agent.settings;
			bell_ring(&batch.asked);
		}
		if (!pass.lacks_some || now_ns >= deadline_ns)
			return;
		realtime_gather();
		bell_wait(&batch.progress, progress, deadline_ns - now_ns);
	}
}
