/* SPDX-License-Identifier: BSD-2-Clause */
/* The folder of pins belongs to one agent, by a lock that ends with it however it dies. */
#pragma once

#include "base/text.h"

/* Makes the folder, takes it for this process and its exec, and clears what a dead agent left. */
int pins_claim(const char *pin_path, struct text *problem);

/* 0 if a live agent holds the folder; otherwise -errno, and `problem` says what to do. */
int pins_check_claimed(const char *pin_path, struct text *problem);
