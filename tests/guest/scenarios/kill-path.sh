# SPDX-License-Identifier: BSD-2-Clause
# From the wall to the signal, the guard thread neither allocates nor makes a call that can block.
# The agent's link already fails on any malloc(); this watches what it asks of the kernel.
# control: none

TRACING=/sys/kernel/tracing
HARMLESS='^(ppoll|nanosleep|clock_nanosleep|clock_gettime|getcpu|sysinfo|bpf|pidfd_open|'
HARMLESS+='pidfd_send_signal|sched_[gs]etaffinity|sched_setscheduler|futex|kill|close)$'

faults_of_agent() {
	process_stat "$agent/task/$agent"
	REPLY=$((STAT[10] + STAT[12]))
}

# no_allocation_in RACE...
no_allocation_in() {
	local agent faults size_kib call calls
	mountpoint -q "$TRACING" || mount -t tracefs tracefs "$TRACING"
	agent_pid
	agent=$REPLY
	faults_of_agent
	faults=$REPLY
	counter "/proc/$agent/status" VmSize
	size_kib=$REPLY
	echo "$agent" >"$TRACING/set_event_pid"
	: >"$TRACING/trace"
	echo 'syscalls:*' >"$TRACING/set_event"
	"$@"
	: >"$TRACING/set_event"

	# Option 1 is WNOHANG.
	calls=$(grep -vP 'sys_wait4\(.*options: (0x)?1,' "$TRACING/trace" |
		grep -oP ' sys_\K\w+(?=\()' | sort -u)
	expect_text "$calls" pidfd_send_signal
	for call in $calls; do
		[[ $call =~ $HARMLESS ]] || fail "the guard thread called $call"
	done
	faults_of_agent
	expect_between "the number of page faults" $((REPLY - faults)) 0 0
	counter "/proc/$agent/status" VmSize
	expect_between "the address space in KiB" "$REPLY" "$size_kib" "$size_kib"
}

# A rule that needs /proc, and a hook, put the most work in its way.
agent_configure <<'END'
[agent]
before-kill = /usr/bin/true

[rule scheduler]
argument = --scheduler
protect = always
END
check slot no_allocation_in race_in_slot fast
