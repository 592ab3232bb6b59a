# SPDX-License-Identifier: BSD-2-Clause
# Verdicts. They rest on the kernel's own account first, and only then on the agent's log.

# How long a victim may take to die; set it before a call, as in "WITHIN=10 expect_win leaker".
WITHIN=30

kernel_has_killed() {
	kernel_kills
	((REPLY > KILLS_BEFORE))
}

all_gone() {
	local name
	for name; do
		job_gone "$name" || return 1
	done
}

# A control has its answer as soon as the kernel kills.
race_is_over() {
	all_gone "$@" || { ! with_agent && kernel_has_killed; }
}

# outcome [VICTIM]...: sets FLAW to what keeps this from being a win over just these jobs.
outcome() {
	local name
	FLAW=''
	job_names
	for name in "${NAMES[@]}"; do
		if [[ " $* " == *" $name "* ]]; then
			job_gone "$name" || FLAW+="$name lives; "
		else
			job_alive "$name" || FLAW+="$name died; "
		fi
	done
	if kernel_has_killed; then
		FLAW+="the kernel killed $((REPLY - KILLS_BEFORE)); "
	fi
}

# Ends a control's round, which holds if FLAW is set. With the agent, FLAW must be empty.
verdict() {
	if with_agent; then
		[[ -z $FLAW ]] || fail "not a win: ${FLAW%; }"
	else
		[[ $FLAW ]] || fail "a win without the agent, so this case proves nothing"
		exit 0
	fi
}

# expect_dead VICTIM...: they die, every other job lives, and the kernel has killed nothing.
expect_dead() {
	wait_until "$WITHIN" race_is_over "$@" || true
	outcome "$@"
	verdict
}

# expect_win VICTIM...: the same, with one decision in the log for each. RECORD is the last.
expect_win() {
	local name record victims=' '
	expect_dead "$@"
	expect_records $# preempt
	for record in "${FOUND[@]}"; do
		field "$record" victim pid
		victims+="$REPLY "
	done
	for name; do
		job_pid "$name"
		[[ $victims == *" $REPLY "* ]] || fail "the log names${victims}and not $name, $REPLY"
	done
}

# Every job lives, and the agent has decided nothing. A control must hold this too.
expect_spared() {
	outcome
	[[ -z $FLAW ]] || fail "nothing should die, but ${FLAW%; }"
	expect_records 0 preempt
	if with_agent; then agent_pid || fail "the agent died"; fi
}

# expect_kernel_kills VICTIM: the kernel does it, and the agent has killed nothing.
expect_kernel_kills() {
	wait_until "$WITHIN" job_gone "$1" || fail "$1 still lives after $WITHIN s"
	kernel_has_killed || fail "$1 died, but not by the kernel's hand"
	expect_records 0 preempt
}

# expect_records COUNT EVENT [TEXT]: exactly that many in this round. Sets FOUND and RECORD.
expect_records() {
	with_agent || return 0
	wait_until 5 log_has "$2" "${3:-}" "$1" || true
	((${#FOUND[@]} == $1)) || fail "${#FOUND[@]} $2 records${3:+ with $3}, not $1"
	(($1 == 0)) || RECORD=${FOUND[-1]}
}

# expect_record EVENT [TEXT]: at least one, soon. Sets FOUND, and RECORD to the first.
expect_record() {
	with_agent || return 0
	wait_until "$WITHIN" log_has "$@" || fail "no $1 record${2:+ with $2}"
	RECORD=${FOUND[0]}
}

# expect_field KEY... VALUE: in RECORD.
expect_field() {
	with_agent || return 0
	field "$RECORD" "${@:1:$#-1}"
	[[ $REPLY == "${!#}" ]] || fail "${*:1:$#-1} is $REPLY, not ${!#}"
}

# expect_between WHAT NUMBER LEAST MOST
expect_between() {
	(($3 <= $2 && $2 <= $4)) || fail "$1 is $2, not from $3 to $4"
}

# expect_text TEXT PATTERN: an extended regular expression, in any letter case.
expect_text() {
	[[ ${1,,} =~ ${2,,} ]] || fail "no '$2' in: $1"
}

# expect_victims_named COMM: in every decision of this round. Sets FOUND.
expect_victims_named() {
	local record
	log_select preempt
	for record in "${FOUND[@]}"; do
		field "$record" victim comm
		[[ $REPLY == "$1" ]] || fail "the agent killed $REPLY"
	done
}

# expect_progress NAME NUMBER: the job gets that far, alive.
expect_progress() {
	wait_until 100 job_reached_or_gone "$@" || fail "$1 did not get to $2"
	job_reached "$@" || fail "$1 died on its way to $2"
}

# expect_counter FILE NAME [BEFORE]: proof that the stage had the pressure it was meant to have.
expect_counter() {
	counter_exceeds "$1" "$2" "${3:-0}" || fail "$2 did not move, so this round proves nothing"
}

# expect_explanation NAME PATTERN...
expect_explanation() {
	local text pattern
	with_agent || return 0
	job_pid "$1"
	text=$(oomward explain "$REPLY")
	for pattern in "${@:2}"; do
		expect_text "$text" "$pattern"
	done
}

# expect_degraded FEATURE: in the start record of the running agent.
expect_degraded() {
	with_agent || return 0
	field "$(agent_log)" degraded
	expect_text "$REPLY" "\"$1\""
}
