# SPDX-License-Identifier: BSD-2-Clause
# A heap that fragments, in Robson's pattern, outgrows the slot that it shares.

fragmenting_heap() {
	cgroup slot max=300M oom.group=1
	keep service slot/service flat mib=180 as=huge
	settle
	start heap slot/heap robson mib=24 rate=60
	expect_progress heap $((48 * MIB))
	job_signal STOP heap
	expect_explanation heap virtual resident untouched
	job_signal CONT heap
	expect_win heap
}

agent_start
check heap fragmenting_heap
