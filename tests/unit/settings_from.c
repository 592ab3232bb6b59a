// SPDX-License-Identifier: BSD-2-Clause
#include "settings_from.h"

#include <string.h>

#include "config/config.h"
#include "unit.h"

const char *settings_try(struct settings *settings, const char *file, size_t bytes)
{
	static char buffer[CONFIG_PROBLEM_BYTES];
	struct text problem = text_in(buffer, sizeof(buffer));
	FILE *stream = fmemopen((void *)file, bytes, "r");
	bool refused;

	config_defaults(settings);
	refused = config_read_stream(settings, stream, "/etc/t.conf", &problem) ||
		  config_finish(settings, &problem);
	fclose(stream);
	assert_int_equal(refused, problem.length > 0);
	return buffer;
}

struct settings *settings_from(const char *file)
{
	static struct settings settings;

	assert_string_equal(settings_try(&settings, file, strlen(file)), "");
	return &settings;
}
