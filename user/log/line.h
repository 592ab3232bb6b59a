/* SPDX-License-Identifier: BSD-2-Clause */
/* A record as one line of the log. */
#pragma once

#include "base/text.h"
#include "log/record.h"

/* Holds a decision whose domain and victim have the longest paths, with every byte escaped. */
#define LINE_BYTES (16 * KIB)
#define ORIGIN_BYTES 768

/* The members that every record repeats: node, boot_id, site, groups and dry_run. */
void line_add_origin(struct text *origin, const struct settings *settings, const char *boot_id);

/* Fills an empty `line`, leaving out the last runners-up if they do not fit. */
void line_format(struct text *line, const struct record *record, const char *origin);
