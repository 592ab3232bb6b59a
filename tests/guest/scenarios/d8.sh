# SPDX-License-Identifier: BSD-2-Clause
# The leaker's main thread has exited, and a true zombie is beside it.

headless_leaker() {
	local taken_mib
	cgroup box max=200M
	keep undertaker box zombie mib=150
	keep service box flat mib=120 as=huge
	settle
	start leaker box leak headless=1 rate=80
	expect_win leaker
	job_progress leaker
	taken_mib=$((REPLY / MIB))
	field "$RECORD" victim freed_bytes
	expect_between "its size in MiB" $((REPLY / MIB)) $((taken_mib - 4)) $((taken_mib + 4))
}

agent_start
check leaker headless_leaker
