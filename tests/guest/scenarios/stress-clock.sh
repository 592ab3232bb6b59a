# SPDX-License-Identifier: BSD-2-Clause
# The calendar clock jumps by years, in a race and in a grace period. Neither changes.
# boot: own

YEARS=4

# clock_jump YEARS
clock_jump() {
	date -s "$1 years" >/dev/null
}

# The supervisor times rounds by the calendar, so each one ends in the present and is never ahead.
clock_prepare() {
	if (($1 > 0)); then clock_jump $((-$1)); else trap 'clock_jump +$YEARS' EXIT; fi
}

# race_across_jump YEARS
race_across_jump() {
	clock_prepare "$1"
	stage_slot
	runaway slow slot/runaway slot
	clock_jump "$1"
	expect_win runaway
	with_agent || return 0
	field "$RECORD" time
	expect_between "the record's age in s" $((EPOCHSECONDS - $(date -d "$REPLY" +%s))) 0 30
}

# grace_across_jump YEARS
grace_across_jump() {
	local term_ns
	clock_prepare "$1"
	declare_limit 50M 3s
	start victim box leak mib=70 on-term=ignore
	expect_record preempt
	clock_jump "$1"
	WITHIN=8 expect_win victim
	field "$RECORD" mono_ns
	term_ns=$REPLY
	expect_records 1 escalate
	field "$RECORD" mono_ns
	expect_between "the grace in ms" $(((REPLY - term_ns) / 1000000)) 2990 5000
}

agent_start
check race-forward race_across_jump +$YEARS
check race-back race_across_jump -$YEARS
check grace-forward grace_across_jump +$YEARS
check grace-back grace_across_jump -$YEARS
