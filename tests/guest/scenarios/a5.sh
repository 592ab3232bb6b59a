# SPDX-License-Identifier: BSD-2-Clause
# A shell restarts the runaway at once, 20 times.

respawn_loop() {
	local loop
	cgroup "box$ROUND" max=200M
	start service "box$ROUND" flat mib=140 as=huge
	stage_changed
	settle
	(
		echo 0 >"$CGROUPS/box$ROUND/cgroup.procs"
		for _ in {1..20}; do workload leak name=runaway || true; done
	) &>/dev/null || ! with_agent || fail "the shell was killed"
	expect_dead
	expect_records 20 preempt
	expect_victims_named runaway
	expect_field loop_count 20
	field "${FOUND[0]}" incident
	loop=$REPLY
	expect_field loop "$loop"
}

agent_start
check loop respawn_loop
