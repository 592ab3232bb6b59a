/* SPDX-License-Identifier: BSD-2-Clause */
/* Remembers the clues that only files can give, and reads them in a thread that may block. */
#pragma once

#include "snapshot/clues.h"

int matcher_start(void);

/* Asks for what it lacks, waits at most `patience_ns` for that, and is cautious about the rest. */
void matcher_fill(const struct snapshot *snapshot, struct clues *clues, uint64_t patience_ns);

/* The rules have changed. */
void matcher_forget(void);
