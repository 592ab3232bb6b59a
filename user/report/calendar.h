/* SPDX-License-Identifier: BSD-2-Clause */
/* Times of day, as nanoseconds since 1970. 0 means unknown. */
#pragma once

#include "base/base.h"

#define DAY_NS (86400 * SECOND_NS)

/* From 1970 to 2261; 0 outside that, or if a field is out of range. */
uint64_t calendar_from_utc(struct tm fields);
uint64_t calendar_from_local(struct tm fields);

/* Reads "HH:MM:SS" and any fraction. Returns where they end, or NULL. */
const char *calendar_parse_clock(const char *text, struct tm *fields, uint64_t *fraction_ns);

/* Reads seconds with an optional fraction, as "12.5". Returns where they end, or NULL. */
const char *calendar_parse_seconds(const char *text, uint64_t *ns);

/* Reads RFC 3339 and its near relatives; one without a zone is local. Returns the end, or NULL. */
const char *calendar_parse_iso(const char *text, uint64_t *time_ns);
