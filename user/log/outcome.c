// SPDX-License-Identifier: BSD-2-Clause
#include "log/outcome.h"

/* As in `oomward report`: how long a decision waits for the kernel. */
#define WINDOW_NS (300 * SECOND_NS)

/* The kernel can overtake a signal that is on its way, but only just. */
#define OVERTAKE_NS (2 * SECOND_NS)

static uint64_t hash_path(const char *path)
{
	uint64_t hash = 0xcbf29ce484222325;

	for (; *path; path++)
		hash = (hash ^ (unsigned char)*path) * 0x100000001b3;
	return hash;
}

static struct decided *find_domain(struct outcome_memory *memory, const char *path)
{
	struct decided *stalest = memory->domains;
	uint64_t hash = hash_path(path);

	for (size_t i = 0; i < COUNT_OF(memory->domains); i++) {
		if (memory->domains[i].path_hash == hash)
			return &memory->domains[i];
		if (memory->domains[i].mono_ns < stalest->mono_ns)
			stalest = &memory->domains[i];
	}
	*stalest = (struct decided){ .path_hash = hash };
	return stalest;
}

static bool is_same_incident(const struct decided *last, const struct record *record)
{
	return record->incident && record->incident == last->incident;
}

static uint64_t remember(struct decided *last, const struct record *record)
{
	if (!is_same_incident(last, record))
		last->history_from_ns = last->mono_ns;
	last->incident = record->incident;
	last->mono_ns = record->mono_ns;
	last->event = record->event;
	last->kernel_followed = false;
	return last->history_from_ns;
}

static bool follows_decision(const struct decided *last, const struct record *kill)
{
	uint64_t waited_ns = minus_u64(kill->mono_ns, last->mono_ns);

	if (!last->mono_ns || last->event == EVENT_KERNEL_KILL)
		return false;
	if (is_same_incident(last, kill))
		return true;
	return !last->kernel_followed &&
	       waited_ns <= (last->event == EVENT_PREEMPT ? OVERTAKE_NS : WINDOW_NS);
}

static struct outcome outcome_of_kill(struct decided *last, const struct record *kill)
{
	bool stood_aside = last->event == EVENT_DEFER || last->event == EVENT_NO_VICTIM;
	bool was_decided = follows_decision(last, kill);
	struct outcome outcome = {
		.is_new_oom = true,
		.is_lost_race = !was_decided || !stood_aside,
		.needs_history = !was_decided,
	};

	if (last->kernel_followed && last->oom_id == kill->oom_id)
		return (struct outcome){ 0 };
	if (!was_decided)
		outcome.history_from_ns = remember(last, kill);
	last->kernel_followed = true;
	last->oom_id = kill->oom_id;
	return outcome;
}

struct outcome outcome_of(struct outcome_memory *memory, const struct record *record)
{
	const char *path = record->domain.path;

	if (!path)
		return (struct outcome){ 0 };
	if (record->event == EVENT_KERNEL_KILL)
		return outcome_of_kill(find_domain(memory, path), record);
	if (!record_is_preemption(record) && record->event != EVENT_DEFER &&
	    record->event != EVENT_NO_VICTIM)
		return (struct outcome){ 0 };
	return (struct outcome){ .needs_history = true,
				 .history_from_ns = remember(find_domain(memory, path), record) };
}
