/* SPDX-License-Identifier: BSD-2-Clause */
/* The writers' side of the recording: the agent, and `oomward mark`. */
#pragma once

#include "base/text.h"
#include "recorder/layout.h"

struct recording {
	int fd;
	struct recording_header *header;
	size_t file_bytes;
};

/*
 * Continues the recording at `path` if it is sound, of this size and of this boot. Otherwise that
 * one becomes PATH.old and a new one takes its place. On failure `problem` says why.
 */
int recording_open(struct recording *recording, const char *path, uint64_t size_bytes,
		   const char *boot_id, struct text *problem);

void recording_close(struct recording *recording);

/* Works whether or not an agent is running, and waits at most a second for another mark. */
int recording_mark(const char *path, const char *text);
