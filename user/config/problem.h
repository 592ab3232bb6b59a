/* SPDX-License-Identifier: BSD-2-Clause */
/* Saying what is wrong with something that a person typed. */
#pragma once

#include <errno.h>

#include "base/text.h"

#define REFUSE(problem, ...) (text_addf(problem, __VA_ARGS__), -EINVAL)

/* In quotes, safe for a terminal, and shortened if long. Lasts to the end of the block. */
const char *quoted_string(char *buffer, size_t capacity, const char *typed);
#define QUOTED(typed) quoted_string((char[400]){ 0 }, 400, typed)

/* Equal but for letter case, '-', '_' and spaces. */
bool spelling_matches(const char *typed, const char *word);

/* Keeps the word most like `typed` among those it is shown; `word` stays NULL if none is near. */
struct near_miss {
	const char *typed;
	const char *word;
	size_t distance;
};

void near_miss_consider(struct near_miss *miss, const char *word);
