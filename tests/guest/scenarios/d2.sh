# SPDX-License-Identifier: BSD-2-Clause
# An old, slow leaker; a young job that is larger and has been flat for 10 s.

old_slow_leaker() {
	cgroup box max=200M
	start leaker box leak head=20 rate=2
	sleep 2
	room_mib box
	start young box flat "mib=$((REPLY - 21))" as=huge
	expect_win leaker
}

agent_start
check leaker old_slow_leaker
