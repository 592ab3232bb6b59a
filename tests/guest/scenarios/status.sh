# SPDX-License-Identifier: BSD-2-Clause
# `status` and `explain` rank as the agent does, and say what they lack.
# control: none

# shellcheck source=tests/guest/lib/view.sh
. /guest/lib/view.sh

# expect_status FILTER [DOMAIN]: jq finds it true.
expect_status() {
	oomward status --json "${@:2}" >"$OUT/status.json"
	jq -e "$1" "$OUT/status.json" >/dev/null || fail "not $1: $(<"$OUT/status.json")"
}

without_an_agent() {
	local command
	agent_stop
	for command in status top 'explain 1'; do
		# shellcheck disable=SC2086 # With its argument.
		expect_refusal 'no agent' oomward $command
	done
}

configured() {
	agent_configure <<-END
		[rule boxes]
		cgroup = /boxes/*
		limit = 60M
		[rule keeper]
		argument = seed=7
		protect = always
	END
}

the_first_in_line_is_the_victim() {
	configured
	cgroup slot max=200M
	keep service slot/service flat mib=100
	keep keeper slot/keeper flat mib=30 seed=7
	settle
	start leaker slot/leaker leak rate=8
	expect_progress leaker $((20 * MIB))
	expect_status '.domains[0] | .limit_bytes == 209715200 and .verdict == "preempt" and
		.time_left_ms > 1000 and .time_left_ms < 12000 and
		[.jobs[] | .comm, .tier] == ["leaker", "normal", "service", "normal", "keeper", "never"]' \
		/sys/fs/cgroup/slot/
	oomward status >"$OUT/status"
	expect_text "$(<"$OUT/status")" $'Jobs of /slot in kill order[^\n]*\n[^\n]*\n +1 +[0-9]+ leaker '
	expect_explanation service 'domain +/slot' 'rank +2 of 2 under blame; first is [0-9]+ .leaker' \
		'= cause .* x priority 1' 'domain +the machine' 'resident +10[0-4] MiB'
	expect_explanation keeper 'never killed: a rule says' 'rule keeper. at /run/agent/oomward.conf:4'
	expect_win leaker
	expect_status '.holds > 0 and .domains[0].domain == "/"'
}

every_kind_of_limit_is_a_domain() {
	configured
	cgroup boxes/.one
	trap 'rmdir "$CGROUPS/boxes/.one"' EXIT
	cgroup boxes/two max=50M
	cgroup soft high=70M max=80M
	cgroup plain
	expect_status '[.domains[1:][] | [.domain, .limit_source, .limit_bytes / 1048576]] | sort ==
		[["/boxes/.one", "declared", 60], ["/boxes/two", "max", 50], ["/soft", "high", 70]]'
	expect_refusal 'has no limit' oomward status plain
	expect_refusal 'does not exist' oomward top /none
}

odd_processes_are_explained() {
	local thread
	configured
	start headless box flat mib=40 headless=1
	expect_explanation headless 'cgroup +/box' 'resident +4[0-4] MiB' '[0-9]+ free; the largest'
	job_pid headless
	for thread in "/proc/$REPLY/task"/*; do
		expect_text "$(oomward explain "${thread##*/}")" "process +$REPLY .headless"
	done
	start reserver box reserve mib=102400
	expect_explanation reserver 'virtual +(1[0-9]{2} GiB), of which \1 is mapped but untouched'
	expect_text "$(oomward explain 1)" 'never killed: it is init'
	expect_refusal 'kernel thread' oomward explain 2
	expect_refusal 'no process' oomward explain 4194000
	expect_refusal 'root' as_user 1234 status
}

commands_take_turns() {
	local name readers=() reader n
	configured
	for name in a b c; do
		cgroup "$name" max=100M
		start "$name" "$name" flat mib=20
	done
	for name in a b c; do
		for ((n = 0; n < 5; n++)); do oomward status --json "$name"; done >"/run/$name.json" &
		readers+=($!)
	done
	for reader in "${readers[@]}"; do wait "$reader"; done
	jq -se 'length == 15 and all(.domains[0] | ["/" + .jobs[].comm] == [.domain])' /run/[abc].json \
		>/dev/null || fail "one command saw another's domain"
}

a_confined_agent_shows_its_own_subtree() {
	cgroup inside
	cgroup outside max=50M
	agent_start --cgroup /inside --limit 40M --dry-run
	start other outside flat mib=5
	expect_status '.dry_run and [.domains[] | .domain, .limit_bytes] == ["/inside", 41943040]'
	expect_explanation other 'outside what the agent guards'
}

check absent without_an_agent
check order the_first_in_line_is_the_victim
check limits every_kind_of_limit_is_a_domain
check odd odd_processes_are_explained
check turns commands_take_turns
check confined a_confined_agent_shows_its_own_subtree
