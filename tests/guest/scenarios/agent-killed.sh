# SPDX-License-Identifier: BSD-2-Clause
# The agent is killed at a random moment while a respawning leaker keeps it deciding.
# Each round is one kill: `make agent-killed-test` runs 200.
# control: none

respawn() {
	while :; do
		workload leak name=leaker "cgroup=$CGROUPS/slot/leaker" >/dev/null || true
	done 2>/dev/null
}

recorded_decisions() {
	oomward events --dump --no-samples >/run/events || fail "the recording cannot be read"
	grep '"event":"preempt"' /run/events
}

killed_at_random() {
	local respawner last
	# What the last round's agent wrote must still be there when the next has started.
	cp "$AGENT_LOG" /run/log-before
	agent_start
	cmp -n "$(head -n "$(wc -l </run/log-before)" /run/log-before | wc -c)" /run/log-before "$AGENT_LOG"
	cgroup slot max=24M
	cgroup slot/leaker
	keep service slot/service flat mib=8
	set -m
	respawn &
	respawner=$!
	set +m
	expect_record preempt
	sleep "0.$((RANDOM % 3))$((RANDOM % 10))$((RANDOM % 10))"
	agent_stop KILL
	kill -KILL -- "-$respawner"
	wait "$respawner" 2>/dev/null || true

	last=$(agent_log | grep '"event":"preempt".*]}$' | tail -n 1)
	[[ $(recorded_decisions) == *"$last"* ]] || fail "the recording lacks the log's last decision"
	[[ ! -e /run/oomward/recorder.old ]] || fail "a recording could not be continued"
	if ((ROUND == ROUNDS)); then
		agent_start
		jq -e .v "$AGENT_LOG" /run/events >/dev/null || fail "a line is torn"
		field "$(oomward report --json "$AGENT_LOG")" preemptions
		((REPLY == $(grep -c '"event":"preempt"' "$AGENT_LOG"))) || fail "the report misses some"
		echo "  $REPLY decisions were read back"
	fi
}

check killed killed_at_random
