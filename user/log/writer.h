/* SPDX-License-Identifier: BSD-2-Clause */
/* The thread that writes the log file, and the decision thread's side of its queue. */
#pragma once

#include "log/file.h"
#include "log/history.h"
#include "log/line.h"

struct writer_setup {
	struct log_target target; /* with an empty path, nothing is written */
	char origin[ORIGIN_BYTES];
};

int writer_open(const struct writer_setup *setup, struct text *problem);
void writer_reopen(const struct writer_setup *setup);

/* The length of the longest line that would be taken now. A decision may take the last of it. */
size_t writer_room(bool is_decision);

/* A line that overflowed, or for which there is no room, is counted as dropped. */
void writer_add_line(const struct text *line, bool is_decision);

void writer_add_history(const struct history_request *request);

bool writer_is_idle(void);
