/* SPDX-License-Identifier: BSD-2-Clause */
/* Sizes and durations as people write them. Each returns 0, or -EINVAL and the cause. */
#pragma once

#include "base/text.h"
#include "settings/settings.h"

/* "512M", "1.5 GiB", "4096". K, M, G and T are powers of 1024 however they are spelled. */
int quantity_parse_size(const char *typed, uint64_t *bytes, struct text *problem);

/* A size, or "90%". */
int quantity_parse_amount(const char *typed, struct amount *amount, struct text *problem);

/* "500ms", "2 s", "1min 30s". A bare number counts seconds. */
int quantity_parse_duration(const char *typed, uint64_t *ns, struct text *problem);

/* Decimal digits alone, up to `largest`. */
bool quantity_parse_count(const char *typed, uint32_t largest, uint32_t *count);

/* Without rounding, in the largest unit that allows it: "1536 MiB". */
void quantity_add_exact_size(struct text *text, uint64_t bytes);
void quantity_add_exact_duration(struct text *text, uint64_t ns);
