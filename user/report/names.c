// SPDX-License-Identifier: BSD-2-Clause
#include "report/names.h"

/* uthash marks its fall-throughs with comments, which clang does not read. */
#pragma GCC diagnostic ignored "-Wimplicit-fallthrough"
#define uthash_fatal(message) memory_exhausted()
#include <uthash.h>

struct name {
	UT_hash_handle hh;
	name_id id;
	char text[];
};

name_id names_add_bytes(struct names *names, const void *bytes, size_t length)
{
	struct name *name;

	if (!length)
		return 0;
	HASH_FIND(hh, names->by_text, bytes, (unsigned int)length, name);
	if (name)
		return name->id;
	name = memory_zeroed(1, sizeof(*name) + length + 1);
	memcpy(name->text, bytes, length);
	ARRAY_ADD(names->by_id, name);
	name->id = (name_id)names->by_id.count;
	HASH_ADD_KEYPTR(hh, names->by_text, name->text, (unsigned int)length, name);
	return name->id;
}

name_id names_add(struct names *names, const char *text)
{
	return text ? names_add_bytes(names, text, strlen(text)) : 0;
}

const char *names_text(const struct names *names, name_id id)
{
	return id ? names->by_id.items[id - 1]->text : "";
}

size_t names_count(const struct names *names)
{
	return names->by_id.count + 1;
}

void names_free(struct names *names)
{
	HASH_CLEAR(hh, names->by_text);
	for (size_t i = 0; i < names->by_id.count; i++)
		free(names->by_id.items[i]);
	free(names->by_id.items);
}
