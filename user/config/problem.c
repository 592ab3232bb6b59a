// SPDX-License-Identifier: BSD-2-Clause
#include "config/problem.h"

#include <ctype.h>
#include <string.h>

#define QUOTED_MAX_BYTES 80
#define WORD_MAX_BYTES 32

const char *quoted_string(char *buffer, size_t capacity, const char *typed)
{
	struct text text = text_in(buffer, capacity);
	char start[QUOTED_MAX_BYTES + 1] = "";

	strncat(start, typed, QUOTED_MAX_BYTES);
	text_addf(&text, "'%s%s'", NAME_TEXT(start), typed[strlen(start)] ? "..." : "");
	return buffer;
}

static size_t fold(char folded[WORD_MAX_BYTES + 1], const char *word)
{
	size_t length = 0;

	for (; *word && length < WORD_MAX_BYTES; word++)
		if (!strchr("-_ ", *word))
			folded[length++] = (char)tolower((unsigned char)*word);
	folded[length] = '\0';
	return length;
}

bool spelling_matches(const char *typed, const char *word)
{
	char a[WORD_MAX_BYTES + 1], b[WORD_MAX_BYTES + 1];

	fold(a, typed);
	fold(b, word);
	return !strcmp(a, b);
}

/* Insertions, deletions, replacements and swaps of neighbours. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
	size_t cost[WORD_MAX_BYTES + 1][WORD_MAX_BYTES + 1];

	for (size_t i = 0; i <= a_length; i++) {
		for (size_t j = 0; j <= b_length; j++) {
			cost[i][j] = i + j;
			if (!i || !j)
				continue;
			cost[i][j] = min_u64(min_u64(cost[i - 1][j], cost[i][j - 1]) + 1,
					     cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				cost[i][j] = min_u64(cost[i][j], cost[i - 2][j - 2] + 1);
		}
	}
	return cost[a_length][b_length];
}

void near_miss_consider(struct near_miss *miss, const char *word)
{
	char a[WORD_MAX_BYTES + 1], b[WORD_MAX_BYTES + 1];
	size_t a_length = fold(a, miss->typed), b_length = fold(b, word);
	size_t distance = edit_distance(a, a_length, b, b_length);
	bool one_holds_other = a_length >= 3 && b_length >= 3 && (strstr(a, b) || strstr(b, a));

	if (distance > max_u64(1, b_length / 3) && !one_holds_other)
		return;
	if (!miss->word || distance < miss->distance) {
		miss->word = word;
		miss->distance = distance;
	}
}
