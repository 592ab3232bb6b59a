/* SPDX-License-Identifier: BSD-2-Clause */
/* Signals the processes of a ranked job. */
#pragma once

#include "agent/assess.h"

/*
 * Returns when the first signal went, or 0 if the job had already gone. A job of several processes
 * is surveyed afresh, which uses up the assessment's snapshot and ranking.
 */
uint64_t members_signal(const struct job *job, int signal);

/* Just its largest process. */
uint64_t members_signal_head(const struct job *job, int signal);
