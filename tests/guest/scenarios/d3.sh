# SPDX-License-Identifier: BSD-2-Clause
# Ten 5 MiB processes at oom_score_adj 500, and a leaker at 0.

small_volunteers() {
	local index
	cgroup box max=110M
	for index in {1..10}; do
		keep "tab$index" box flat mib=5 adj=500
	done
	settle
	start leaker box leak rate=50
	expect_win leaker
}

agent_start
check leaker small_volunteers
