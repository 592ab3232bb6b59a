# SPDX-License-Identifier: BSD-2-Clause
# A limit is lowered under a running job, or raised during a leak.

lowered() {
	local since_bytes
	since_bytes=$(stat -c %s "$AGENT_LOG")
	cgroup box max=200M
	keep small box flat mib=5
	start large box flat mib=100 as=huge
	# The writer is in the cgroup, as a container runtime's can be, and it does the reclaiming.
	(echo 0 >"$CGROUPS/box/cgroup.procs" && cgroup box max=50M) || fail "the writer was killed"
	wait_until 5 job_gone large || fail "the large job lives"
	job_alive small || fail "the small job died"
	with_agent || return 0
	if kernel_has_killed; then
		expect_record kernel_kill
		field "$(tail -c "+$((since_bytes + 1))" "$AGENT_LOG" | oomward report --json -)" missed
		expect_between "the number of misses" "$REPLY" 1 1
		expect_records 0 preempt
	else
		expect_win large
	fi
}

# The agent hears of the wall only once there is room again. Until then the kernel can kill nobody.
raised_at_the_wall() {
	local name
	trap 'agent_signal CONT' EXIT
	cgroup "raised$ROUND" max=60M
	start small "raised$ROUND" flat mib=5 adj=-1000
	agent_signal STOP
	start leaker "raised$ROUND" leak mib=80 adj=-1000
	wait_until 10 counter_exceeds "$CGROUPS/raised$ROUND/memory.events" oom 0
	cgroup "raised$ROUND" max=200M
	expect_progress leaker $((80 * MIB))
	for name in small leaker; do
		job_pid "$name"
		echo 0 >"/proc/$REPLY/oom_score_adj"
	done
	agent_signal CONT
	sleep 0.5
	expect_spared
}

raised_in_the_grace() {
	declare_limit 50M 3s
	start leaker box leak mib=70 on-term=ignore
	expect_record preempt
	declare_limit 500M 3s
	log_forget
	sleep 3.5
	expect_spared
	expect_records 0 escalate
}

agent_start
check lowered lowered
check raised raised_at_the_wall
check declared raised_in_the_grace
