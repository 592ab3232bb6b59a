/* SPDX-License-Identifier: BSD-2-Clause */
/* A record as one sentence for people: who, where and why. Safe for a terminal. */
#pragma once

#include "base/text.h"
#include "log/record.h"

/* Long names are cut, so that every summary fits, and fits in a line of the kernel's log. */
#define SUMMARY_BYTES 800

void summary_add(struct text *text, const struct record *record);
