# SPDX-License-Identifier: BSD-2-Clause
# The agent is stopped, or killed, in the middle of a hold. The kernel must act within a second.
# control: none

# Starts a runaway against a stopped agent, and returns as soon as it is held. Sets WALL_MS.
run_into_hold() {
	local hits
	agent_start
	cgroup box max=100M
	keep small box flat mib=10
	counter "$CGROUPS/box/memory.events" max
	hits=$REPLY
	agent_signal STOP
	start runaway box leak
	while counter "$CGROUPS/box/memory.events" max && ((REPLY == hits)); do :; done
	now_ms
	WALL_MS=$REPLY
}

expect_kernel_in_time() {
	wait_until 5 kernel_has_killed || fail "the kernel never killed"
	now_ms
	expect_between "the kernel's delay in ms" $((REPLY - WALL_MS)) 0 1000
	expect_kernel_kills runaway
}

stopped() {
	trap 'agent_signal CONT' EXIT
	run_into_hold
	expect_kernel_in_time
	agent_signal CONT
	expect_record kernel_kill
	# What it hears late is over: it must kill nobody for that, and then guard as before.
	stop runaway
	expect_records 0 preempt
	round_begin
	start runaway box leak
	expect_win runaway
}

killed() {
	run_into_hold
	agent_signal KILL
	expect_kernel_in_time
	wait_until 5 no_links || fail "BPF programs are still attached: $(bpftool link show)"
}

agent_start
check stopped stopped
check killed killed
