// SPDX-License-Identifier: BSD-2-Clause
#include "fuzz.h"
#include "limits/job_policy.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct job_policies policies = { 0 };

	job_policies_find((const char *)data, size, &policies);
	for (size_t i = 0; i < JOB_POLICY_COUNT; i++)
		if (policies.each[i].limit_bytes && (policies.each[i].failed || *policies.problem))
			abort();
	return 0;
}
