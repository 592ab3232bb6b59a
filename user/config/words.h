/* SPDX-License-Identifier: BSD-2-Clause */
/* Quotes in values, and commands split into arguments without a shell. */
#pragma once

#include "base/text.h"
#include "settings/settings.h"

#define COMMAND_MAX_WORDS 32

/* Ends `value` where a comment starts: at a '#' or ';' that follows a space, outside quotes. */
void words_drop_comment(char *value);

/* Removes a pair of quotes around the whole of `value`. */
char *words_unquote(char *value);

/* Adds the program and each argument to `list`. */
int words_store_command(struct settings *settings, struct string_list *list, const char *command,
			struct text *problem);

/* The reverse of those two: quoted only where that is needed. */
void words_add_value(struct text *text, const char *value);
void words_add_command(struct text *text, const struct settings *settings, struct string_list list);
