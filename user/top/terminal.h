/* SPDX-License-Identifier: BSD-2-Clause */
/* The screen on ncurses. */
#pragma once

#include "top/screen.h"

/* Runs until the user quits. Returns false, having shown nothing, if the terminal will not do. */
bool terminal_run(struct screen *screen, uint64_t interval_ns);
