# SPDX-License-Identifier: BSD-2-Clause
# The victim has many mappings and is slow to tear down, while a neighbour keeps allocating.

slow_teardown() {
	cgroup box max=500M
	keep neighbour box churn mib=16
	start victim box leak as=mappings
	expect_win victim
	sleep 0.5
	expect_win victim
}

agent_start
check one-kill slow_teardown
