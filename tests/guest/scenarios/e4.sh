# SPDX-License-Identifier: BSD-2-Clause
# Over a declared limit, the victim exits in its grace period, and its pid is used again.

pid_is_reused() {
	local pid
	declare_limit 50M 2s
	start victim box leak mib=70 on-term=50
	WITHIN=4 expect_win victim
	job_pid victim
	pid=$REPLY
	stop victim
	echo $((pid - 1)) >/proc/sys/kernel/ns_last_pid
	start newcomer box flat mib=20
	job_pid newcomer
	((REPLY == pid)) || fail "the newcomer has pid $REPLY, not $pid"
	log_forget
	sleep 2.5
	expect_spared
	expect_records 0 escalate
}

check reused pid_is_reused
