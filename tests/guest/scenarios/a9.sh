# SPDX-License-Identifier: BSD-2-Clause
# A cgroup with one job reaches its limit: there is nobody to save, so the kernel kills it.

left_to_the_kernel() {
	start runaway "$1" leak
	expect_kernel_kills runaway
	expect_records 1 defer
	expect_field domain "/$1"
	job_pid runaway
	expect_record kernel_kill "\"pid\":$REPLY,"
}

one_process() {
	cgroup alone max=64M
	left_to_the_kernel alone
}

one_container() {
	cgroup container max=64M oom.group=1
	start helper container flat mib=10
	left_to_the_kernel container
}

agent_start
check process one_process
check container one_container
