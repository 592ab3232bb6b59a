# SPDX-License-Identifier: BSD-2-Clause
# `oomward report` on a real dry-run log and the same guest's kernel log, in each form of dmesg.
# control: none
# boot: own

# expect_report FILTER VALUE OPTION...
expect_report() {
	local found
	found=$(oomward report --json "${@:3}" | jq -c "$1")
	[[ $found == "$2" ]] || fail "with ${*:3}, $1 is $found, not $2"
}

# note_victims NAME...
note_victims() {
	local name
	for name; do
		wait_until 30 job_gone "$name" || fail "$name lives"
		job_pid "$name"
		echo "$REPLY" >>"$OUT/victims"
	done
}

lone_leaker() {
	cgroup "$1" max=32M
	start leaker "$1" leak
	note_victims leaker
}

before_any_agent() {
	agent_stop
	lone_leaker early
}

# The slot is staged first, so that its only warning is the runaway's.
in_dry_run() {
	stage_slot
	agent_start --dry-run
	runaway medium slot/runaway slot
	note_victims runaway service small1 small2
	expect_records 4 kernel_kill
	lone_leaker alone
	expect_records 5 kernel_kill
}

# It takes the largest process, without any shortage.
by_sysrq() {
	start large large flat mib=100
	echo f >/proc/sysrq-trigger
	note_victims large
	expect_record kernel_kill
}

counts_each_kill_once() {
	local victims form forms=() figures='[.kernel_events, ([.kernel_kills[].pid] | sort)]'
	victims=$(sort -n "$OUT/victims" | paste -sd,)
	for form in --color=always -T -t -x -r --time-format=iso --json; do
		dmesg "$form" >"$OUT/dmesg$form"
		forms+=(--kernel-log "$OUT/dmesg$form")
		expect_report "$figures" "[4,[$victims]]" --kernel-log "$OUT/dmesg$form"
		expect_report "$figures" "[4,[$victims]]" --kernel-log "$OUT/dmesg$form" "$AGENT_LOG"
	done
	expect_report "$figures" "[4,[$victims]]" --kernel-log /dev/kmsg "${forms[@]}" "$AGENT_LOG"
	expect_report '[.kernel_kills[].domain] | unique' '["/","/alone","/early","/slot"]' --kernel-log /dev/kmsg
}

gives_the_statistics() {
	local figures='[.preemptions, .anticipated, .deferred, .forced, .precision, .recall,
		.saved_co_runners, .co_runners_killed, .victim_agreement, .lead_ms.from_warning.count]'
	# Only the kernel's log tells that SysRq was no shortage.
	expect_report "$figures" '[1,1,1,0,1,0.5,3,3,0,1]' "$AGENT_LOG"
	expect_report "$figures" '[1,1,1,1,1,1,3,3,0,1]' --kernel-log /dev/kmsg "$AGENT_LOG"
	expect_report '[.unwatched, .input.nodes, .input.skipped_lines]' '[1,1,0]' --kernel-log /dev/kmsg "$AGENT_LOG"
	expect_report '[.what_if.changes[].instead.comm]' '["service"]' --policy size "$AGENT_LOG"
	expect_report '.what_if | [.compared, .different]' '[1,0]' --policy blame "$AGENT_LOG"

	# The kernel's log alone must bear the decision out.
	grep -v '"event":"kernel_kill"' "$AGENT_LOG" >"$OUT/no-kills.jsonl"
	expect_report '[.anticipated, .co_runners_killed]' '[1,3]' --kernel-log /dev/kmsg "$OUT/no-kills.jsonl"
	oomward report --kernel-log /dev/kmsg "$AGENT_LOG" >"$OUT/report.txt"
}

# Four OOM events, once for all cases and rounds, since the kernel's log keeps them.
round_begin
before_any_agent
in_dry_run
round_begin
by_sysrq
stage_clear
check kills counts_each_kill_once
check statistics gives_the_statistics
