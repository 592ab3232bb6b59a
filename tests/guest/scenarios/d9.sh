# SPDX-License-Identifier: BSD-2-Clause
# A leaf with memory.oom.group=1 runs a master and workers, under a limit shared with another child.

whole_leaf() {
	cgroup box max=300M
	cgroup box/pool oom.group=1
	keep other box/other flat mib=180 as=huge
	keep unkillable box/pool flat mib=2 adj=-1000
	settle
	start master box/pool flat mib=5
	start worker1 box/pool flat mib=10
	start worker2 box/pool leak rate=100
	expect_dead master worker1 worker2
	expect_records 1 preempt
	expect_field victim cgroup /box/pool
}

agent_start
check leaf whole_leaf
