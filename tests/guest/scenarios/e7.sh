# SPDX-License-Identifier: BSD-2-Clause
# Awkward names stay text in the log, a hook, standard error, the recorder, the kernel's log,
# the terminal and the metrics. The hook also tells what it inherited.
# control: none
# shellcheck disable=SC2016 # Nothing may expand these names.

# shellcheck source=tests/guest/lib/view.sh
. /guest/lib/view.sh

NAMES_TO_TRY=($'cut\xe2\x82' 'a) Z 1 (' $'a\nb' $'"\'\\' '%n%s' '$(>/run/x)' '</script>' $'\e[2J' '')
SHOWN_NAMES=('cut\xe2\x82' 'a) Z 1 (' 'a\x0ab' $'"\'\\' '%n%s' '$(>/run/x)' '</script>' '\x1b[2J'
	'/slot/\x1b[31m"$(x)')
HOSTILE_CGROUP=$'slot/\e[31m"$(x)'

cat >/run/hook <<'END'
#!/bin/bash
printf '%s|%s' "$OOMWARD_COMM" "$OOMWARD_CGROUP" >/run/facts
read -ra stat </proc/$$/stat
descriptors=(/proc/$$/fd/*)
echo "policy ${stat[40]} nice ${stat[18]} adj $(</proc/$$/oom_score_adj) fds ${#descriptors[@]}" \
	>/run/inherited
END
chmod +x /run/hook

stage() {
	agent_configure <<-END
		[agent]
		after-kill = /run/hook
	END
	cgroup slot max=64M oom.group=1
	keep service slot/service flat mib=32
	settle
}

named_leaker_dies() {
	rm -f /run/facts /run/inherited
	start leaker "$HOSTILE_CGROUP" leak "name=$1"
	expect_win leaker
	wait_until 10 test -s /run/inherited || fail "the hook did not run"
	[[ $(</run/facts) == "$1|/$HOSTILE_CGROUP" ]] || fail "the hook saw $(cat -v /run/facts)"
	log_forget
}

attribute_is() {
	[[ $(getfattr --absolute-names --only-values -n "$1" "$CGROUPS/$HOSTILE_CGROUP") == "$2" ]]
}

names_stay_text() {
	local name expected
	stage
	for name in "${NAMES_TO_TRY[@]}"; do
		named_leaker_dies "$name"
	done
	# The three standard descriptors, the script, and the folder being listed.
	expect_text "$(</run/inherited)" '^policy 0 nice 0 adj 0 fds 5$'
	[[ ! -e /run/x ]] || fail "a name was run"

	expected=$(printf '%s|' $'cut\xef\xbf\xbd\xef\xbf\xbd' "${NAMES_TO_TRY[@]:1}")
	[[ $(agent_log | jq -j 'select(.event == "preempt").victim.comm + "|"') == "$expected" ]] ||
		fail "the log has other names"
	oomward events --dump >"$OUT/events"
	jq -e . "$OUT/events" >/dev/null
	dmesg | grep 'oomward: killed' >"$OUT/kmsg" || fail "the kernel's log has no kill"
	! grep -a $'\e' "$AGENT_LOG" "$AGENT_STDERR" "$OUT/events" "$OUT/kmsg" || fail "a raw escape"
	wait_until 5 attribute_is user.oomd_ooms ${#NAMES_TO_TRY[@]}
	wait_until 5 attribute_is user.oomd_kill ${#NAMES_TO_TRY[@]}
	stage_clear
}

names_are_shown_as_text() {
	local i name text
	stage
	cgroup "$HOSTILE_CGROUP" max=100M
	for i in "${!NAMES_TO_TRY[@]}"; do
		start "job$i" "$HOSTILE_CGROUP" flat mib=2 "name=${NAMES_TO_TRY[i]}"
		job_pid "job$i"
		oomward explain "$REPLY"
	done >"$OUT/explain"
	oomward status "$HOSTILE_CGROUP" >"$OUT/status"
	terminal_start 120 40 "oomward top $(printf "'%s'" "$HOSTILE_CGROUP")"
	expect_screen 'Jobs of .*q quit'
	for text in "$(<"$OUT/explain")" "$(<"$OUT/status")" "$SCREEN"; do
		for name in "${SHOWN_NAMES[@]}"; do
			[[ $text == *"$name"* ]] || fail "no $name in $text"
		done
	done
	tmux kill-session

	serve_start 127.0.0.1:9477
	fetch 9477 /metrics >"$OUT/metrics"
	fetch 9477 /data.json >"$OUT/data.json"
	kill "$SERVER_PID"
	grep -qx 'oomward_agent_up 1' "$OUT/metrics" || fail "the server cannot read the recorder"
	grep -qF '\u003c/script>' "$OUT/data.json" || fail "the page's data lacks a name"
	grep -qF 'oomward_domain_limit_bytes{domain="/slot/\\x1b[31m\"$(x)//' "$OUT/metrics" ||
		fail "the metrics lack the cgroup"
	oomward status --json >"$OUT/status.json"
	jq -e . "$OUT/data.json" "$OUT/status.json" >/dev/null
	! grep -a $'\e' "$OUT"/{explain,status,status.json,metrics,data.json} || fail "a raw escape"
	stage_clear
}

reader_group
check names names_stay_text
check shown names_are_shown_as_text
