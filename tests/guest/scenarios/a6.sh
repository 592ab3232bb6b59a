# SPDX-License-Identifier: BSD-2-Clause
# Eight slots reach their walls together.

eight_walls() {
	local slot
	for slot in {1..8}; do
		cgroup "slot$slot" max=64M oom.group=1
		keep "service$slot" "slot$slot/service" flat mib=36 as=huge
	done
	for slot in {1..8}; do
		start "runaway$slot" "slot$slot/runaway" leak gated=1
	done
	settle
	release runaway{1..8}
	expect_win runaway{1..8}
}

agent_start
check together eight_walls
