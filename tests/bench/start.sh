# SPDX-License-Identifier: BSD-2-Clause
# From `oomward run` to its start record, on a fuller and fuller machine.
# memory: 2048
# timeout: 120
# file: tests/bench/lib:/guest/bench

# shellcheck source=tests/bench/lib/bench.sh
. /guest/bench/bench.sh

# starts_among TASKS: a tenth as many cgroups.
starts_among() {
	local part guarding_ms
	for ((part = 5000; part <= $1; part += 5000)); do
		crowd_in_cgroups "crowd$part" 5000 500
	done
	agent_start
	log_select start
	field "${FOUND[0]}" mono_ns
	guarding_ms=$((REPLY / 1000000))
	agent_pid
	process_stat "$REPLY"
	sample "tasks=$1" "ms=$((guarding_ms - STAT[22] * 10))"
	agent_stop
}

# The emulator translates the verifier's code on its first run.
agent_start
agent_stop
for tasks in 0 5000 10000; do
	check "$tasks" starts_among "$tasks"
done
