# SPDX-License-Identifier: BSD-2-Clause
# With no swap, a leaker is throttled for ever between memory.high and memory.max.

throttled_leaker() {
	cgroup "$1" high=64M max=400M
	keep "small-$1" "$1" flat mib=10
	start leaker "$1" leak
}

reported() {
	throttled_leaker plain
	outlast_a_stall
	expect_spared
	expect_record no_victim '"reason":"throttled"'
	expect_field trigger stall
	expect_field domain /plain
}

killed_by_rule() {
	throttled_leaker ruled
	WITHIN=12 expect_win leaker
	expect_field trigger stall
}

agent_configure <<'END'
[rule throttled]
cgroup = /ruled
kill-throttled = yes
END
check reported reported
check killed killed_by_rule
