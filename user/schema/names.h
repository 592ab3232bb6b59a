/* SPDX-License-Identifier: BSD-2-Clause */
/* The words that the log, the recorder, the hooks, metrics and `doctor` have in common. */
#pragma once

#include "base/text.h"
#include "log/record.h"

extern const char *const event_names[EVENT_COUNT];
extern const char *const trigger_names[TRIGGER_COUNT]; /* NULL for TRIGGER_NONE */
extern const char *const degradation_names[DEGRADED_COUNT];
extern const char *const degradation_explanations[DEGRADED_COUNT];

/* "SIGKILL", or "SIG40" for one without a name. */
const char *signal_string(char *buffer, size_t capacity, int signal);
#define SIGNAL_TEXT(signal) signal_string((char[16]){ 0 }, 16, signal)

/* RFC 3339 in UTC, to the microsecond. */
const char *time_string(char *buffer, size_t capacity, uint64_t real_ns);
#define TIME_TEXT(real_ns) time_string((char[32]){ 0 }, 32, real_ns)

/* The time since 1970 at which the monotonic clock read `mono_ns`. */
uint64_t real_ns_at(uint64_t mono_ns);
