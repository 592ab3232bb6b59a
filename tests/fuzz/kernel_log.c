// SPDX-License-Identifier: BSD-2-Clause
#include "report_fuzz.h"

/* So that kills have an agent's kill, node and boot to be merged with. */
static const char agent_record[] =
	"{\"v\":1,\"time\":\"2026-03-01T12:00:06Z\",\"node\":\"n1\",\"boot_id\":\"ab-cd\","
	"\"mono_ns\":1006000000000,\"event\":\"kernel_kill\",\"oom_id\":1,\"domain\":\"/slot\","
	"\"victim\":{\"pid\":7,\"comm\":\"hog\"}}";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct report *report = report_new(&(struct report_options){ .for_page = true });
	char buffer[2048];
	struct text problem = text_in(buffer, sizeof(buffer));

	if (size % 2)
		report_add_record(report, agent_record, strlen(agent_record));
	report_read_kernel_log(report, fuzz_file(data, size), NULL, &problem);
	finish_and_check(report);
	return 0;
}
