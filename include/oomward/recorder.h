/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Reads oomward's flight recorder, live or from a copy. Link with -loomward.
 *
 * A cursor only reads, so any number of them can follow the agent without slowing it. Nothing here
 * allocates or waits. Calls return -errno on failure. docs/recorder.md specifies the file.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define OOMWARD_RECORDER_PATH "/run/oomward/recorder"
#define OOMWARD_RECORDER_VERSION 1

#define OOMWARD_SAMPLE_JOBS 8
#define OOMWARD_MARK_BYTES 256 /* the longest text of a mark */
#define OOMWARD_PAYLOAD_BYTES (18 * 1024UL)

/* Each lane overwrites only its own oldest records, so samples never push out a decision. */
enum oomward_lane {
	OOMWARD_LANE_EVENTS,
	OOMWARD_LANE_SAMPLES, /* and holds */
	OOMWARD_LANE_MARKS,
	OOMWARD_LANES
};

enum oomward_kind {
	OOMWARD_EVENT = 1,
	OOMWARD_SAMPLE,
	OOMWARD_HOLD,
	OOMWARD_MARK
};

/* A record of the log. `summary` is safe for a terminal; `json` is one line, without its end. */
struct oomward_event {
	const char *name;
	const char *summary;
	const char *json;
};

struct oomward_job {
	uint32_t pid;
	uint32_t processes;
	char comm[16]; /* terminated; any bytes that a user chose */
	uint64_t freed_bytes;
	uint64_t growth_bytes;
};

struct oomward_domain {
	uint64_t id; /* the cgroup's inode number */
	uint64_t limit_bytes;
	uint64_t usage_bytes;
	uint64_t unreclaimable_bytes;
	uint64_t time_left_ms; /* 0 unless it is filling */
	uint32_t stall_ms;
	uint32_t job_count; /* in this sample */
};

struct oomward_sample {
	const char *path; /* of the cgroup, "/" for the machine; any bytes that a user chose */
	struct oomward_domain domain;
	struct oomward_job jobs[OOMWARD_SAMPLE_JOBS]; /* in kill order */
};

struct oomward_hold {
	uint64_t domain_id;
	uint64_t held_ns;
	uint32_t pid;
	uint32_t reserved;
};

/* Its strings last until the next call on the cursor. */
struct oomward_record {
	enum oomward_kind kind;
	enum oomward_lane lane;
	uint64_t mono_ns;
	uint64_t real_ns; /* since 1970 */
	uint64_t missed;  /* records of this lane that were overwritten unread, just before this one
			   */
	union {
		struct oomward_event event;
		struct oomward_sample sample;
		struct oomward_hold hold;
		const char *mark;
	};
};

/* The upper bounds of `reactions`; one more bucket takes the rest. */
#define OOMWARD_REACTION_BOUNDS_US                                                                 \
	{                                                                                          \
		100, 250, 500, 1000, 2500, 5000, 10000, 25000, 50000, 100000, 250000               \
	}
#define OOMWARD_REACTION_BUCKETS 12

/* Counters only grow, also across restarts of the agent, for as long as the file lives. */
struct oomward_totals {
	uint64_t events[24][4]; /* by event and trigger; docs/recorder.md numbers them */
	uint64_t kernel_ooms;   /* a group kill is one */
	uint64_t lost_races;
	uint64_t reactions[OOMWARD_REACTION_BUCKETS]; /* each wall decision is in one bucket */
	uint64_t reaction_sum_us;
	uint64_t holds;
	uint64_t held_ns;
	uint64_t hold_timeouts;
	uint64_t lost_events;     /* between the kernel and the agent */
	uint64_t dropped_records; /* between the agent and its log */
};

/* The agent that writes the recording, or wrote it last. */
struct oomward_agent {
	uint32_t pid;
	uint32_t dry_run;
	uint32_t degraded;      /* bits; docs/recorder.md numbers them */
	uint32_t reload_failed; /* the last time that one was tried */
	uint64_t start_real_ns;
	char boot_id[40];
	char node[256];
	char site[128];
};

struct oomward_status {
	bool is_running;
	struct oomward_agent agent;
	struct oomward_totals totals;
};

/* The two structures below are private. They are here so that a caller can hold a cursor. */
struct oomward_position {
	const void *state;
	const char *bytes;
	uint64_t capacity, offset, sequence;
};

struct oomward_cursor {
	int fd;
	unsigned int lanes;
	const void *map;
	size_t map_bytes;
	struct oomward_position positions[OOMWARD_LANES];
	char path[1024];
	char payload[OOMWARD_PAYLOAD_BYTES];
};

#define OOMWARD_ALL_LANES ((1U << OOMWARD_LANES) - 1)

/*
 * Starts at the oldest record of each lane in `lanes`, a set of 1 << OOMWARD_LANE_*. A NULL `path`
 * is the default one. -EBADMSG: not a recording, or damaged. -EPROTONOSUPPORT: another version.
 */
int oomward_cursor_open(struct oomward_cursor *cursor, const char *path, unsigned int lanes);

/* Passes over everything recorded so far. */
void oomward_cursor_skip(struct oomward_cursor *cursor);

/*
 * Returns 1 with the next record in time, or 0 if there is none yet: ask again later. A cursor
 * moves on by itself when a new file takes the path. After -EBADMSG it is past the damage.
 */
int oomward_cursor_next(struct oomward_cursor *cursor, struct oomward_record *record);

void oomward_cursor_status(const struct oomward_cursor *cursor, struct oomward_status *status);
void oomward_cursor_close(struct oomward_cursor *cursor);

/* What one of these errors means for a recording. */
const char *oomward_strerror(int error);

#ifdef __cplusplus
}
#endif
