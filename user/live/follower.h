/* SPDX-License-Identifier: BSD-2-Clause */
/* Follows the flight recorder, and remembers more than its small ring can. */
#pragma once

#include <oomward/recorder.h>

#include "log/record.h"

#define FOLLOWER_EVENTS 512
#define FOLLOWER_SAMPLES 4096

struct followed_event {
	uint64_t real_ns;
	struct oomward_event event; /* owns its strings */
};

struct followed_sample {
	uint64_t mono_ns;
	uint64_t real_ns;
	struct oomward_sample sample; /* owns its path */
};

/* Starts as zeros but for `path`. Each count is of all that were ever kept. */
struct follower {
	const char *path;
	int error; /* why there is no recording to read; `status` is then all zeros */
	struct oomward_status status;
	struct oomward_cursor cursor;
	size_t event_count, sample_count;
	struct followed_event events[FOLLOWER_EVENTS];
	struct followed_sample samples[FOLLOWER_SAMPLES];
};

/* Takes what is new. The recording may appear, or be replaced, at any time. */
void follower_poll(struct follower *follower);
void follower_close(struct follower *follower);

/* From the newest, at `age` 0; NULL past the oldest. */
const struct followed_event *follower_event(const struct follower *follower, size_t age);
const struct followed_sample *follower_sample(const struct follower *follower, size_t age);

const struct followed_sample *follower_latest(const struct follower *follower, uint64_t domain_id);

/* Sets the time left and the stall of the domain with that id, as the agent last judged them. */
void follower_forecast(const struct follower *follower, uint64_t now_ns,
		       struct record_domain *domain);
