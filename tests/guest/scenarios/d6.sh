# SPDX-License-Identifier: BSD-2-Clause
# The hog is at oom_score_adj -1000, beside five 3 MiB processes.

unkillable_hog() {
	local index
	cgroup "box$ROUND" max=200M
	for index in {1..5}; do
		start "small$index" "box$ROUND" flat mib=3
	done
	stage_changed
	settle
	start hog "box$ROUND" leak mib=192 adj=-1000
	expect_progress hog $((192 * MIB))
	kernel_has_killed || fail "the wall was never reached"
	expect_records 1 no_victim
	expect_field reason protected
	expect_records 0 preempt
}

agent_start
check hog unkillable_hog
