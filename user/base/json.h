/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A JSON writer that never allocates. `key` is NULL for the outermost value and inside arrays.
 * Output is valid UTF-8 on one line, and safe inside an HTML script element.
 */
#pragma once

#include "base/text.h"

void json_begin_object(struct text *text, const char *key);
void json_end_object(struct text *text);
void json_begin_array(struct text *text, const char *key);
void json_end_array(struct text *text);

void json_add_string(struct text *text, const char *key, const char *value);
void json_add_unsigned(struct text *text, const char *key, uint64_t value);
void json_add_signed(struct text *text, const char *key, int64_t value);
void json_add_real(struct text *text, const char *key, double value); /* null unless finite */
void json_add_bool(struct text *text, const char *key, bool value);
void json_add_null(struct text *text, const char *key);
