/* SPDX-License-Identifier: BSD-2-Clause */
/* The recording, byte for byte. A change to what is here needs a new version. */
#pragma once

#include <oomward/recorder.h>

#include "base/base.h"

#define RECORDING_MAGIC "OOMWREC\n"
#define RECORDING_HEADER_BYTES (2 * KIB)
#define RECORDING_MIN_BYTES (64 * KIB)
#define RECORDING_MAX_BYTES GIB

/* Bytes of the file that are locked by its two writers. */
#define AGENT_LOCK_BYTE 0
#define MARK_LOCK_BYTE 1

/* `tail` and `head` count every byte ever written; whole frames lie between them. */
struct lane_state {
	uint64_t file_offset;
	uint64_t capacity;
	_Atomic uint64_t tail;
	_Atomic uint64_t head;
	uint64_t next_sequence;
};

struct recording_header {
	char magic[8];
	uint32_t version;
	uint32_t reserved;
	uint64_t file_bytes;
	struct lane_state lanes[OOMWARD_LANES];
	struct oomward_agent agent;
	struct oomward_totals totals;
};

/* Its payload follows at once. */
struct frame {
	uint32_t payload_bytes;
	uint32_t kind;
	uint64_t sequence;
	uint64_t mono_ns;
	uint64_t real_ns;
};

_Static_assert(offsetof(struct recording_header, agent) == 144, "version 1");
_Static_assert(offsetof(struct recording_header, totals) == 592, "version 1");
_Static_assert(sizeof(struct recording_header) == 1520, "version 1");
_Static_assert(sizeof(struct frame) == 32 && sizeof(struct oomward_hold) == 24, "version 1");
_Static_assert(sizeof(struct oomward_domain) == 48 && sizeof(struct oomward_job) == 40,
	       "version 1");

/* 0 if every lane lies inside the `file_bytes` that are mapped at `header`. */
int recording_check(const struct recording_header *header, size_t file_bytes);

/* Maps and checks a whole recording. `protection` is mmap()'s. */
int recording_map(int fd, int protection, struct recording_header **header, size_t *file_bytes);

/* Never waits. The lock goes when the descriptor is closed, however its owner ends. */
int recording_lock(int fd, off_t byte);
bool recording_is_locked(int fd, off_t byte);

/* Whether `path` still names the open file. */
bool recording_is_at(int fd, const char *path);
