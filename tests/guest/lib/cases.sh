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
	local CASE=$1 held=0 status began=$SECONDS
	shift
	cases_offered=$((cases_offered + 1))
	case_is_chosen "$CASE" || return 0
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
			with_agent || stage_clear
		else
			round_report
			stage_clear
		fi
		echo @round
	done
	((held == ROUNDS)) && status=ok || status=fail
	echo "@$status $SCENARIO:$CASE $held/$ROUNDS ($((SECONDS - began)) s)"
}

trap_errors() {
	trap 'echo "  failed: $BASH_COMMAND (${BASH_SOURCE[0]##*/}:$LINENO)" >&2' ERR
}

round_begin() {
	echo "== $SCENARIO:${CASE:-} round ${ROUND:-}" >>"$AGENT_STDERR"
	log_forget
	kernel_kills
	KILLS_BEFORE=$REPLY
}

round_report() {
	echo "  in $SCENARIO:$CASE, round $ROUND"
	with_agent || return 0
	oomward events --dump >"$OUT/recorder-$CASE-$ROUND.jsonl" 2>&1 || true
	agent_said | tail -n 12 | cut -c -240 | sed 's/^/  agent: /'
}

cases_end() {
	((cases_run || !cases_offered)) || fail "no case matches '$CASES'"
}
