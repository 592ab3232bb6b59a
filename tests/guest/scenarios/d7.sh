# SPDX-License-Identifier: BSD-2-Clause
# 50 processes map one 200 MiB shared segment, and one of them leaks private memory.

one_sharer_leaks() {
	local left
	cgroup box max=280M
	start leaker box share count=50 mib=200 rate=30 gated=1
	stage_changed
	settle
	release leaker
	expect_win leaker
	mapfile left <"$CGROUPS/box/cgroup.procs"
	expect_between "the number of sharers left" "${#left[@]}" 49 49
}

agent_start
check leaker one_sharer_leaks
