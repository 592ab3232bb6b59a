# SPDX-License-Identifier: BSD-2-Clause
# The ring buffer overflows while the agent is stopped. It counts the loss, kills nobody for what
# is over, and guards as before.
# control: none

lost_events() {
	field "$(oomward status --json)" lost_events
}

overflow_then_race() {
	local lost_before
	trap 'agent_signal CONT' EXIT
	stage_slot
	lost_events
	lost_before=$REPLY
	# Each process of a group kill is one message.
	cgroup doomed max=120M oom.group=1
	start crowd doomed spawn count=600
	agent_signal STOP
	start hog doomed leak
	expect_kernel_kills hog
	stop crowd hog
	agent_signal CONT
	expect_record kernel_kill
	lost_events
	((REPLY > lost_before)) || fail "no message was lost, so this round proves nothing"
	expect_records 0 preempt
	round_begin
	race_in_slot fast
}

agent_start
check overflow overflow_then_race
