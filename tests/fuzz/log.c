// SPDX-License-Identifier: BSD-2-Clause
#include "report_fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct report_options options = { .for_page = true,
					  .what_if_policy = 1 + size % (POLICY_COUNT - 1) };
	struct report *report = report_new(&options);
	char buffer[2048];
	struct text problem = text_in(buffer, sizeof(buffer));

	report_read_log(report, fuzz_file(data, size), &problem);
	finish_and_check(report);
	return 0;
}
