# SPDX-License-Identifier: BSD-2-Clause
# Cases and their rounds.

last_stage=''
cases_offered=0
cases_run=0

# fail MESSAGE: ends the round, or the scenario, as a failure.
fail() {
	echo "  $*" >&2
	exit 1
}

case_is_chosen() {
	local pattern patterns
	IFS=, read -ra patterns <<<"$CASES"
	for pattern in "${patterns[@]}"; do
		# shellcheck disable=SC2053 # It is a glob.
		[[ $1 == $pattern ]] && return
	done
	return 1
}

round_run() {
	set -e
	round_begin
	"$@"
}

# check NAME FUNCTION [ARG]...: a case. Each round runs FUNCTION in a subshell, with ROUND set.
# Kept jobs and cgroups last until a round fails or a case with another FUNCTION starts.
check() {
	local name=$1 held=0 status began=$SECONDS
	shift
	cases_offered=$((cases_offered + 1))
	case_is_chosen "$name" || return 0
	cases_run=$((cases_run + 1))
	[[ $1 == "${last_stage:-$1}" ]] || stage_clear
	last_stage=$1
	for ((ROUND = 1; ROUND <= ROUNDS; ROUND++)); do
		# Under "if" or "||", the subshell would go on after a command that failed.
		set +e
		trap - ERR
		(
			trap_errors
			round_run "$@"
		)
		status=$?
		trap_errors
		set -e
		if ((status == 0)); then
			held=$((held + 1))
			jobs_kill "$JOBS"/*.round
		else
			round_report "$name"
			stage_clear
		fi
		echo @round
	done
	((held == ROUNDS)) && status=ok || status=fail
	echo "@$status $SCENARIO:$name $held/$ROUNDS ($((SECONDS - began)) s)"
}

# A case that says nothing about the kernel alone, and so has no control.
check_agent() {
	if with_agent; then check "$@"; else cases_run=$((cases_run + 1)); fi
}

trap_errors() {
	trap 'echo "  failed: $BASH_COMMAND (${BASH_SOURCE[0]##*/}:$LINENO)" >&2' ERR
}

round_begin() {
	echo "== $SCENARIO:$name round $ROUND" >>"$AGENT_STDERR"
	log_forget
	kernel_kills
	KILLS_BEFORE=$REPLY
}

round_report() {
	echo "  in $SCENARIO:$1, round $ROUND"
	with_agent || return 0
	tac "$AGENT_STDERR" | sed '/^== /Q' | tac | tail -n 12 | cut -c -240 | sed 's/^/  agent: /'
}

cases_end() {
	((cases_run || !cases_offered)) || fail "no case matches '$CASES'"
}
