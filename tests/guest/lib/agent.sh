# SPDX-License-Identifier: BSD-2-Clause
# The agent and its log. In a control there is no agent, and these do nothing.

# One log for the whole boot, since scenarios that run the agent on its defaults share it.
AGENT_LOG=/out/agent.jsonl
AGENT_STDERR=/out/agent.stderr
AGENT_CONFIG=/run/agent/oomward.conf
mkdir -p /run/agent

log_follow() {
	: >>"$AGENT_LOG"
	exec {log}<"$AGENT_LOG"
	RECORDS=()
}
log_follow

with_agent() {
	[[ -z $CONTROL ]]
}

# agent_pid: sets REPLY; fails if none runs.
agent_pid() {
	local pid
	[[ -s /run/agent/pid ]] && pid=$(</run/agent/pid) && REPLY=$pid && process_alive "$pid"
}

agent_runs_with() {
	agent_pid && [[ $(</run/agent/options) == "$*" ]]
}

# agent_start [OPTION]...: `oomward run`, unless one already runs with these very options.
agent_start() {
	with_agent || return 0
	agent_runs_with "$@" && return
	agent_stop
	log_forget
	echo "$*" >/run/agent/options
	stat -c %s "$AGENT_LOG" >/run/agent/log-offset
	setsid oomward run --log "$AGENT_LOG" "$@" >>"$AGENT_STDERR" 2>&1 &
	echo $! >/run/agent/pid
	disown
	wait_until 60 agent_has_started || fail "the agent wrote no start record"
}

agent_has_started() {
	agent_pid || fail "the agent exited: $(tail -n 20 "$AGENT_STDERR")"
	log_has start
}

# agent_configure [OPTION]... <CONFIGURATION: a running agent reloads it, which is faster.
agent_configure() {
	local text reloads
	IFS= read -r -d '' text || true
	with_agent || return 0
	set -- --config "$AGENT_CONFIG" "$@"
	if ! agent_runs_with "$@"; then
		printf %s "$text" >"$AGENT_CONFIG"
		agent_start "$@"
	elif [[ $(<"$AGENT_CONFIG")$'\n' != "$text" ]]; then
		printf %s "$text" >"$AGENT_CONFIG"
		log_select reload
		reloads=${#FOUND[@]}
		agent_signal HUP
		wait_until 20 log_has reload '' $((reloads + 1)) || fail "the agent did not reload"
		[[ ${FOUND[-1]} != *'"reason"'* ]] || fail "the reload failed: ${FOUND[-1]}"
	fi
}

# declare_limit SIZE GRACE: on the cgroup /box.
declare_limit() {
	cgroup box
	agent_configure <<<$'[rule box]\ncgroup = /box\n'"limit = $1"$'\n[agent]\n'"grace = $2"
}

agent_signal() {
	if agent_pid; then kill "-$1" "$REPLY"; fi
}

# agent_stop [SIGNAL]
agent_stop() {
	local pid
	agent_pid || return 0
	pid=$REPLY
	kill "-${1:-TERM}" "$pid"
	wait_until 10 process_gone "$pid" || fail "the agent did not end on SIG${1:-TERM}"
	: >/run/agent/pid
}

# Prints the log of the latest agent.
agent_log() {
	tail -c "+$(($(</run/agent/log-offset) + 1))" "$AGENT_LOG"
}

# Prints what the agent wrote to standard error in this round.
agent_said() {
	tac "$AGENT_STDERR" | sed '/^== /Q' | tac
}

agent_has_said() {
	[[ $(agent_said) =~ $1 ]]
}

# Sets REPLY to how many times a task has been held.
agent_holds() {
	REPLY=0
	if with_agent; then field "$(oomward status --json)" holds; fi
}

no_links() {
	[[ -z $(bpftool link show) ]]
}

log_forget() {
	mapfile -u "$log" RECORDS
	RECORDS=()
}

# log_select EVENT [TEXT]: sets FOUND to this round's records of EVENT that hold TEXT.
log_select() {
	local record
	mapfile -t -u "$log" -O "${#RECORDS[@]}" RECORDS
	FOUND=()
	for record in "${RECORDS[@]}"; do
		[[ $record == *"\"event\":\"$1\""* && $record == *"${2:-}"* ]] && FOUND+=("$record")
	done
	return 0
}

# log_has EVENT [TEXT] [COUNT]
log_has() {
	log_select "$1" "${2:-}"
	((${#FOUND[@]} >= ${3:-1}))
}

# field RECORD KEY...: sets REPLY to the first value of the last KEY that follows the others, less
# its quotes. jq takes half a second to start under emulation, which is longer than most rounds.
field() {
	local rest=$1 key
	for key in "${@:2}"; do
		[[ $rest =~ \""$key"\":(.*) ]] || fail "no $key in $1"
		rest=${BASH_REMATCH[1]}
	done
	[[ $rest =~ ^\"(([^\"\\]|\\.)*)\" || $rest =~ ^(\[[^]]*\]|[^,}]*) ]]
	REPLY=${BASH_REMATCH[1]}
}
