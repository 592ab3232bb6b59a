// SPDX-License-Identifier: BSD-2-Clause
#include "host/file.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

ssize_t file_read(int fd, char *buffer, size_t capacity)
{
	size_t length = 0;
	ssize_t got;

	while ((got = read(fd, buffer + length, capacity - 1 - length)) > 0)
		length += (size_t)got;
	buffer[got < 0 ? 0 : length] = '\0';
	return got < 0 ? -errno : (ssize_t)length;
}

ssize_t file_read_at(int folder, const char *name, char *buffer, size_t capacity)
{
	CLOSE_ON_RETURN const int fd = openat(folder, name, O_RDONLY | O_CLOEXEC);

	*buffer = '\0';
	return fd < 0 ? -errno : file_read(fd, buffer, capacity);
}

const char *file_field(const char *text, const char *key)
{
	size_t length = strlen(key);

	for (const char *at = text; (at = strstr(at, key)); at += length)
		if ((at == text || at[-1] == '\n') && isblank((unsigned char)at[length]))
			return at + length + strspn(at + length, " \t");
	return NULL;
}

uint64_t file_number(const char *text, const char *key)
{
	const char *field = file_field(text, key);

	return field ? strtoull(field, NULL, 10) : 0;
}

uint32_t file_count_listed(char *list)
{
	uint32_t count = 0;

	for (char *next = list; *next >= '0' && *next <= '9'; next += *next == ',') {
		unsigned long first = strtoul(next, &next, 10);

		count += (uint32_t)(*next == '-' ? strtoul(next + 1, &next, 10) - first : 0) + 1;
	}
	return count;
}
