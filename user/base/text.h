/* SPDX-License-Identifier: BSD-2-Clause */
/* Text built in a caller's buffer. Nothing here allocates; what does not fit sets `overflowed`. */
#pragma once

#include "base/base.h"

struct text {
	char *chars; /* always terminated */
	size_t capacity;
	size_t length;
	bool overflowed;
};

struct text text_in(char *buffer, size_t capacity);
void text_append(struct text *text, const char *bytes, size_t length);
void text_add(struct text *text, const char *string);
void text_addf(struct text *text, const char *format, ...) PRINTF_LIKE(2);

/* A name that a user chose, safe for a terminal: controls and broken UTF-8 become \xNN. */
void text_add_name(struct text *text, const char *name);

/* "1.5 GiB" and "2.5 s". */
void text_add_size(struct text *text, uint64_t bytes);
void text_add_duration(struct text *text, uint64_t ns);

/*
 * The length of the UTF-8 character that starts `string`, or 0 if it is broken, a control or a
 * character that reorders or breaks lines. `code_point` is 0xfffd for a broken one; `consumed` is
 * how far to step either way.
 */
size_t text_printable_length(const char *string, uint32_t *code_point, size_t *consumed);

/* The same three as strings that last to the end of the enclosing block, for printf. */
const char *name_string(char *buffer, size_t capacity, const char *name);
const char *size_string(char *buffer, size_t capacity, uint64_t bytes);
const char *duration_string(char *buffer, size_t capacity, uint64_t ns);
#define NAME_TEXT(name) name_string((char[1024]){ 0 }, 1024, name)
#define SIZE_TEXT(bytes) size_string((char[24]){ 0 }, 24, bytes)
#define DURATION_TEXT(ns) duration_string((char[24]){ 0 }, 24, ns)
