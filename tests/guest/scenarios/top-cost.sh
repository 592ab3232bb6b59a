# SPDX-License-Identifier: BSD-2-Clause
# On 10,000 processes, `oomward top` takes at most half the CPU of procps top.
# control: none
# memory: 3072
# timeout: 150

# shellcheck source=tests/guest/lib/view.sh
. /guest/lib/view.sh

INTERVAL_S=3
UPDATES=4

# run_ns PID: sets REPLY.
run_ns() {
	read -r REPLY _ <"/proc/$1/schedstat"
}

sleeps_beyond() {
	counter_exceeds "/proc/$1/status" voluntary_ctxt_switches "$2"
}

# The screen changes only at an update, and the program then goes to sleep.
next_update() {
	counter "/proc/$1/status" voluntary_ctxt_switches
	wait_until 30 sleeps_beyond "$1" "$REPLY"
}

# cost_us COMMAND: sets REPLY to its CPU time for one update, with the kernel's work for it.
cost_us() {
	local pid before_ns n
	terminal_start 120 40 "exec $1"
	expect_screen 'PID'
	pid=$(pgrep -P "$(tmux display-message -p '#{pid}')" | tail -n 1)
	next_update "$pid"
	sleep 0.5
	run_ns "$pid"
	before_ns=$REPLY
	for ((n = 0; n < UPDATES; n++)); do
		next_update "$pid"
		sleep 0.5
	done
	run_ns "$pid"
	REPLY=$(((REPLY - before_ns) / UPDATES / 1000))
	tmux kill-session
}

# compared CGROUP: the machine is the dearest domain to show.
compared() {
	local ours_us
	start crowd "$1" spawn count=10000
	cost_us "oomward top -d $INTERVAL_S /"
	ours_us=$REPLY
	cost_us "top -d $INTERVAL_S"
	echo "  an update takes $((ours_us / 1000)) ms, and $((REPLY / 1000)) ms in procps top"
	expect_between "twice our microseconds" $((2 * ours_us)) 1 "$REPLY"
}

agent_start
check cgroup compared crowd
check root compared /
