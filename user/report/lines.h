/* SPDX-License-Identifier: BSD-2-Clause */
/* The lines of a file that may be gzipped, in a buffer of fixed size. */
#pragma once

#include "base/text.h"

#define LINE_MAX_BYTES MIB

/* A line that goes on for this long ends the file: it is not a log, and may be endless. */
#define LINE_GIVE_UP_BYTES (64 * MIB)

struct line {
	char *text; /* terminated and trimmed; never empty; may be changed in place */
	size_t length;
	uint64_t number;
	const char *damage; /* if set, why there is no text */
};

/*
 * Calls `take` for each line until it returns an error, which is passed on. Any other failure is
 * explained in `problem`. Closes `fd`.
 */
int lines_read(int fd, int (*take)(void *context, const struct line *line), void *context,
	       struct text *problem);
