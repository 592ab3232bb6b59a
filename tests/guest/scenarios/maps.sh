# SPDX-License-Identifier: BSD-2-Clause
# bpftool shows a known process's size, faults and age by name, and they are right.
# control: none

# entry_read NAME: sets ENTRY to the task map's value for that comm.
entry_read() {
	ENTRY=$(bpftool -j map dump pinned /sys/fs/bpf/oomward/tasks |
		jq -c --arg name "$1" '.[].formatted.value | select(.comm == $name)')
	[[ $ENTRY ]] || fail "the map has no entry for $1"
}

# expect_near FIELD TRUTH TOLERANCE
expect_near() {
	field "$ENTRY" "$1"
	expect_between "$1" "$REPLY" $(($2 - $3)) $(($2 + $3))
}

just_grown() {
	start known box flat mib=100
	entry_read known
	expect_near rss_bytes $((100 * MIB)) $((5 * MIB))
}

has_major_faults() {
	process_stat "$1" && ((STAT[12] > 0))
}

is_stopped() {
	process_stat "$1" && [[ ${STAT[3]} == T ]]
}

refreshed() {
	local pid
	dd if=/dev/zero of=/var/tmp/uncached bs=8M count=1 oflag=direct status=none
	start known box reread path=/var/tmp/uncached mib=8 ms=100
	job_pid known
	pid=$REPLY
	echo 4M >"$CGROUPS/box/memory.reclaim"
	wait_until 5 has_major_faults "$pid" || fail "the process had no major fault to count"
	job_signal STOP known
	wait_until 5 is_stopped "$pid"
	oomward status >/dev/null
	entry_read known
	counter "/proc/$pid/status" VmRSS
	expect_near rss_bytes $((REPLY * 1024)) "$MIB"
	expect_near min_faults "${STAT[10]}" 0
	expect_near maj_faults "${STAT[12]}" 0
	expect_near start_ns $((STAT[22] * 10000000)) 10000000
}

agent_start
check grown just_grown
check refreshed refreshed
