/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * From the configuration file and the command line to `struct settings`. Call these in order. On
 * failure they return -errno and add one line, safe for a terminal, to `problem`.
 */
#pragma once

#include <stdio.h>

#include "base/text.h"
#include "settings/settings.h"

/* Room enough for any `problem`. */
#define CONFIG_PROBLEM_BYTES 2048

/* A log, recorder or command that is "none" is an empty list. `node` is never empty. */
void config_defaults(struct settings *settings);

/* A NULL `path` means DEFAULT_CONFIG_PATH, if that exists. */
int config_read(struct settings *settings, const char *path, struct text *problem);

/* The same from an open stream. `path` names it in messages and anchors its relative paths. */
int config_read_stream(struct settings *settings, FILE *stream, const char *path,
		       struct text *problem);

/* An [agent] key from the command line. The first use of a list key replaces the file's list. */
int config_set(struct settings *settings, const char *key, const char *value, struct text *problem);

/* Checks across keys. */
int config_finish(struct settings *settings, struct text *problem);

/* Every setting in force, as a file that gives the same settings again. */
void config_print(const struct settings *settings, FILE *out);
