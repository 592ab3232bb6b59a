/* SPDX-License-Identifier: BSD-2-Clause */
/* Filling settings.strings. */
#pragma once

#include "base/text.h"
#include "settings/settings.h"

/* Adds to the end of `list`, which is a field of `settings`. Lists keep their order in memory. */
int store_append(struct settings *settings, struct string_list *list, const char *string,
		 struct text *problem);

/* Adds `path` made absolute: it starts from the folder of `beside`, or with NULL from here. */
int store_path(struct settings *settings, struct string_list *list, const char *path,
	       const char *beside, struct text *problem);
