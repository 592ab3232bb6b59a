// SPDX-License-Identifier: BSD-2-Clause
/* Any file is either refused in one printable line, or gives settings that can be used. */
#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "config/config.h"
#include "fuzz.h"
#include "policy/rules.h"

static void use(const struct settings *settings)
{
	char arguments[] = "server\0--role=handler";
	struct subject subject = { .cgroup = "/pilots/7/job", .comm = "cc1plus" };
	FILE *nowhere = fopen("/dev/null", "we");

	subject.program_rules =
		rules_match_program(settings, "/opt/server", arguments, sizeof(arguments));
	rules_effects(settings, rules_match(settings, &subject));
	config_print(settings, nowhere);
	fclose(nowhere);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct settings settings;
	char buffer[CONFIG_PROBLEM_BYTES];
	struct text problem = text_in(buffer, sizeof(buffer));
	FILE *stream = fopen(fuzz_file(data, size), "re");
	bool refused;

	config_defaults(&settings);
	refused = config_read_stream(&settings, stream, "fuzz.conf", &problem) ||
		  config_finish(&settings, &problem);
	fclose(stream);
	if (refused) {
		assert(problem.length && !problem.overflowed && !strpbrk(buffer, "\n\r\033"));
		assert(buffer[problem.length - 1] != ' ');
		return 0;
	}
	assert(!problem.length && settings.strings_used_bytes <= SETTINGS_STRING_BYTES);
	use(&settings);
	return 0;
}
