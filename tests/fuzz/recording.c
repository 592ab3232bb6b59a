// SPDX-License-Identifier: BSD-2-Clause
#include "recorder/recording.h"

#include <string.h>

#include "fuzz.h"
#include "schema/recorded.h"

static void read_all(const char *path)
{
	static char buffer[RECORDED_JSON_BYTES];
	static struct oomward_cursor cursor;
	struct oomward_status status;
	struct oomward_record record;
	int found;

	if (oomward_cursor_open(&cursor, path, OOMWARD_ALL_LANES))
		return;
	oomward_cursor_status(&cursor, &status);
	while ((found = oomward_cursor_next(&cursor, &record))) {
		struct text lines = text_in(buffer, sizeof(buffer));

		if (found > 0)
			recorded_add_json(&lines, &record, &status.agent);
		if (lines.overflowed || memchr(lines.chars, '\033', lines.length))
			abort();
	}
	oomward_cursor_close(&cursor);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *path = fuzz_file(data, size);

	read_all(path);
	if (!recording_mark(path, "a mark, added to whatever state the lane was in"))
		read_all(path);
	return 0;
}
