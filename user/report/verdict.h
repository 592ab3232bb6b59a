/* SPDX-License-Identifier: BSD-2-Clause */
/* The figures in plain words. Private to this folder. */
#pragma once

#include "report/statistics.h"

#define VERDICT_BYTES 2048

/* One sentence a line. */
void verdict_add(struct text *text, const struct report *report, const struct statistics *all);

/* "1 job", "2 jobs". */
const char *counted_string(char *buffer, size_t capacity, uint64_t count, const char *noun);
#define COUNTED(count, noun) counted_string((char[64]){ 0 }, 64, count, noun)
