# SPDX-License-Identifier: BSD-2-Clause
# From trigger to signal, beside more and more idle processes.
# memory: 2048
# image: peers
# timeout: 120
# file: tests/bench/lib:/guest/bench

# shellcheck source=tests/bench/lib/bench.sh
. /guest/bench/bench.sh

counter /proc/meminfo MemTotal
EARLYOOM_THRESHOLD_MIB=$((REPLY / 10240))

# oomward_reacts DOMAIN CGROUP
oomward_reacts() {
	start runaway "$2" leak
	await_end runaway
	if kernel_has_killed; then
		sample "tasks=$tasks" "subject=oomward-$1" lost=1
		return
	fi
	expect_record preempt
	expect_field victim comm runaway
	field "$RECORD" reaction_us
	sample "tasks=$tasks" "subject=oomward-$1" "us=$REPLY"
}

in_slot() {
	cgroup slot max=40M
	keep service slot/service flat mib=10
	keep small slot/small flat mib=2
	settle
	oomward_reacts slot slot/runaway
}

on_machine() {
	ballast more-ballast 60
	settle
	oomward_reacts machine runaway
}

# The pause puts the crossing anywhere between two of its looks.
earlyoom_reacts() {
	start runaway runaway cross "mib=$EARLYOOM_THRESHOLD_MIB" "ms=$((100 + RANDOM % 100))" \
		as=huge adj=1000
	await_end runaway
	job_progress runaway
	((REPLY == 1)) || fail "the runaway did not end on SIGTERM"
	sample "tasks=$tasks" subject=earlyoom "us=$REPLY2"
}

# All cases go through one function, so that the crowd stays.
among_crowd() {
	keep "crowd$tasks" crowd spawn "count=$((tasks - spawned))"
	ballast ballast $((EARLYOOM_THRESHOLD_MIB + 40))
	"$@"
}

# The agent stays: earlyoom acts long before the wall.
agent_start
spawned=0
for tasks in 100 1500 10000; do
	check "slot-$tasks" among_crowd in_slot
	check "machine-$tasks" among_crowd on_machine
	stop more-ballast
	earlyoom -r 3600 &>>earlyoom.log &
	earlyoom_pid=$!
	ROUNDS=${EARLYOOM_ROUNDS:-$ROUNDS} check "earlyoom-$tasks" among_crowd earlyoom_reacts
	kill "$earlyoom_pid"
	stop ballast
	if job_alive "crowd$tasks"; then spawned=$tasks; fi
done
