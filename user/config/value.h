/* SPDX-License-Identifier: BSD-2-Clause */
/* One key's value, from text into its field. */
#pragma once

#include "config/keys.h"

struct assignment {
	struct settings *settings;
	void *section;    /* the settings, or one of their rules */
	const char *file; /* NULL on the command line, where the shell has dealt with quotes */
	const struct key *key;
	struct text *problem;
};

/* `value` is overwritten. */
int value_assign(const struct assignment *to, char *value);
