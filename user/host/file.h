/* SPDX-License-Identifier: BSD-2-Clause */
/* The kernel's small text files. */
#pragma once

#include <sys/types.h>

#include "base/base.h"

/* Reads what fits and terminates it. Returns the length, or -errno with `buffer` empty. */
ssize_t file_read(int fd, char *buffer, size_t capacity);
ssize_t file_read_at(int folder, const char *name, char *buffer, size_t capacity);

/* The rest of the line that starts with `key` and then a blank, or NULL. */
const char *file_field(const char *text, const char *key);

/* The number there, or 0. */
uint64_t file_number(const char *text, const char *key);

/* How many numbers a list such as "0-3,8" names. */
uint32_t file_count_listed(char *list);
