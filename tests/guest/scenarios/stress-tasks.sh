# SPDX-License-Identifier: BSD-2-Clause
# More processes than the task map has places. The agent says so, and still sees a new runaway.
# memory: 512
# timeout: 150
# control: none

overflow() {
	local places
	job_alive crowd && return
	field "$(bpftool -j map show pinned /sys/fs/bpf/oomward/tasks)" max_entries
	places=$REPLY
	keep crowd crowd spawn "count=$((places + 200))"
	expect_record degraded '"task_table"'
}

# overflowing DOMAIN LIMIT
overflowing() {
	overflow
	cgroup box "max=$2"
	keep service box/service flat mib=25
	keep small box/small flat mib=5
	settle
	win_in "$1" fast box/runaway
}

# The kernel's own bound is a little under the map's.
echo 100000 >/proc/sys/kernel/threads-max
agent_start
check slot overflowing box 45M
check machine overflowing / max
