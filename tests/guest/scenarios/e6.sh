# SPDX-License-Identifier: BSD-2-Clause
# A hook hangs, the log's disk is full or frozen, or nobody reads standard error.
# disk: logs 16M
# control: none

LOG=/mnt/logs/log

# The agent with its log on the small disk. Its standard error is the caller's.
agent_on_disk() {
	agent_stop
	mount_disk logs
	rm -f /mnt/logs/filler "$LOG"
	echo "$*" >/run/agent/options
	setsid oomward run --log "$LOG" "$@" >/dev/null &
	echo $! >/run/agent/pid
	disown
	wait_until 60 logged start
}

logged() {
	grep -qs "\"event\":\"$1\"" "$LOG"
}

# leaks COUNT
leaks() {
	local n
	cgroup slot max=64M oom.group=1
	keep service slot/service flat mib=32
	settle
	for ((n = 0; n < $1; n++)); do
		start leaker slot/leaker leak
		expect_dead leaker
	done
}

count() {
	jq -s "$1" "$LOG"
}

full_disk() {
	local written dropped
	agent_on_disk 2>"$OUT/stderr"
	cat /dev/zero >/mnt/logs/filler 2>/dev/null || true
	leaks 4
	wait_until 10 grep -q 'cannot write the log: No space' "$OUT/stderr"
	count length >/dev/null || fail "the full disk left a torn line"
	rm /mnt/logs/filler
	wait_until 10 logged dropped || fail "no dropped record once there was room"
	agent_stop
	written=$(count 'map(select(.event == "preempt" or .event == "history")) | length')
	dropped=$(count 'map(select(.event == "dropped").count) | add')
	((written < 8 && written + dropped >= 8)) || fail "of 8 records $written are there, $dropped counted"
	expect_between "the kills on standard error" "$(grep -c ': killed leaker' "$OUT/stderr")" 4 4
}

frozen_disk() {
	agent_on_disk 2>"$OUT/stderr"
	fsfreeze --freeze /mnt/logs
	trap 'fsfreeze --unfreeze /mnt/logs' EXIT
	leaks 1
	wait_until 10 grep -q ': killed leaker' "$OUT/stderr"
	trap - EXIT
	fsfreeze --unfreeze /mnt/logs
	wait_until 10 logged preempt
	agent_stop
}

unread_stderr() {
	local pipe
	rm -f /run/unread
	mkfifo /run/unread
	exec {pipe}<>/run/unread
	dd if=/dev/zero of=/run/unread oflag=nonblock bs=4096 2>/dev/null || true
	agent_on_disk 2>&"$pipe"
	leaks 2
	wait_until 10 logged preempt
	agent_stop
}

hung_hook() {
	agent_configure <<-END
		[agent]
		before-kill = /bin/sleep 601
		after-kill = /bin/sleep 601
	END
	leaks 5
	expect_records 5 preempt
	expect_between "the running hooks" "$(pgrep -cfx '/bin/sleep 601')" 8 8
	agent_stop
	! pgrep -f '^/bin/sleep 601|^oomward-hooks' || fail "a hook or its runner outlived the agent"
}

check full-disk full_disk
check frozen-disk frozen_disk
check unread-stderr unread_stderr
check hung-hook hung_hook
