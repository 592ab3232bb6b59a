# SPDX-License-Identifier: BSD-2-Clause
# The flight recorder during an incident, at rest, and after the agent's death.
# control: none

# shellcheck source=tests/guest/lib/view.sh
. /guest/lib/view.sh

followed() {
	grep -q "$1" "$OUT/followed"
}

an_incident_is_followed() {
	local follower
	agent_start
	cgroup slot max=200M
	keep service slot/service flat mib=120
	settle
	oomward events >"$OUT/followed" &
	follower=$!
	oomward mark round "$ROUND"
	start leaker slot/leaker leak rate=40
	expect_win leaker
	field "$RECORD" mono_ns
	wait_until 10 followed "\"mono_ns\":$REPLY,\"event\":\"preempt\""
	kill "$follower"
	followed "\"text\":\"round $ROUND\"" || fail "the mark is missing"
	followed '"event":"hold"' || fail "no hold was recorded"
	expect_record history
	jq -e '[.samples[].jobs[] | select(.comm == "leaker").freed_bytes] |
		length >= 5 and .[0] < .[-1] / 2' <<<"$RECORD" >/dev/null ||
		fail "the history does not show the leak: $RECORD"
}

is_at_rest() {
	cp /run/oomward/recorder /run/before
	sleep 6
	cmp -s /run/before /run/oomward/recorder
}

nothing_is_recorded_at_rest() {
	agent_start
	wait_until 30 is_at_rest || fail "the recording keeps changing"
}

the_group_reads_and_others_do_not() {
	reader_group
	agent_start
	as_user "$READER_GID" events --dump | grep -c '"event":"start"' >/dev/null
	expect_refusal 'permission denied.*group oomward' as_user 1234 events --dump
	expect_refusal 'only root' as_user "$READER_GID" mark hello
}

a_disk_is_refused() {
	agent_configure <<-END
		[agent]
		recorder = /var/recorder
	END
	expect_record start '"recorder"'
	wait_until 5 grep -q '/var/recorder: it is not on a tmpfs' "$AGENT_STDERR"
	agent_stop
}

check incident an_incident_is_followed
check rest nothing_is_recorded_at_rest
check group the_group_reads_and_others_do_not
check disk a_disk_is_refused
