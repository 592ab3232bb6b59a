# SPDX-License-Identifier: BSD-2-Clause
# Over a declared limit, the victim ignores SIGTERM, or is stopped.

# expect_sigkill_after LEAST_MS MOST_MS
expect_sigkill_after() {
	local term_ns
	WITHIN=6 expect_win victim
	expect_field trigger limit
	expect_field signal SIGTERM
	field "$RECORD" mono_ns
	term_ns=$REPLY
	expect_records 1 escalate
	field "$RECORD" mono_ns
	expect_between "the grace in ms" $(((REPLY - term_ns) / 1000000)) "$1" "$2"
}

ignores_sigterm() {
	declare_limit 50M 1s
	start victim box leak mib=70 on-term=ignore
	expect_sigkill_after 990 3000
}

is_stopped() {
	declare_limit 500M 1s
	start victim box flat mib=70
	job_signal STOP victim
	declare_limit 50M 1s
	expect_sigkill_after 990 3000
}

reaches_the_wall_first() {
	declare_limit 50M 60s
	cgroup box max=150M
	keep small box flat mib=5
	start victim box leak rate=100 on-term=ignore
	expect_sigkill_after 0 6000
}

check ignores ignores_sigterm
check stopped is_stopped
check wall reaches_the_wall_first
