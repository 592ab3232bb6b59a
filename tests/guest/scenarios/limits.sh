# SPDX-License-Identifier: BSD-2-Clause
# Limits that the kernel does not enforce.

# over_the_limit CGROUP: on which 100 MiB is declared.
over_the_limit() {
	keep service "$1" flat mib=60 as=huge
	start fits "$1" flat mib=25
	stage_changed
	settle
	expect_spared
	start leaker "$1" leak mib=60 rate=40
	WITHIN=4 expect_win leaker
	expect_field trigger limit
	expect_field domain "/$1"
	expect_field limit_bytes $((100 * MIB))
}

by_option() {
	cgroup box
	agent_start --cgroup "$CGROUPS/box" --limit 100M
	over_the_limit box
}

page_cache_is_free() {
	cgroup box
	agent_start --cgroup "$CGROUPS/box" --limit 100M
	start copier box stream path=/var/tmp/data mib=150
	expect_progress copier $((300 * MIB))
	expect_spared
	rm /var/tmp/data
}

by_rule() {
	declare_limit 100M 1s
	over_the_limit box
}

for_each_process() {
	agent_configure <<<$'[rule browser]\nname = tab\nlimit = 50M'
	start fits / flat name=tab mib=40
	start other / flat mib=100 as=huge
	start leaker / leak name=tab mib=80 rate=80
	WITHIN=4 expect_win leaker
	expect_field trigger limit
}

# As earlyoom's -M.
on_the_machine() {
	agent_configure <<<$'[agent]\nmin-available = 200M'
	keep service node/service flat mib=500 as=huge
	settle
	room_mib /
	start leaker node/leaker leak "mib=$((REPLY - 100))" rate=150
	WITHIN=5 expect_win leaker
	expect_field trigger limit
	expect_field domain /
}

# ALICE's rule kills a job that would have fitted.
fixed_margin() {
	agent_configure <<<$'[agent]\nmargin-per-core = 40M'
	cgroup box max=400M
	keep small box flat mib=5
	start leaker box leak mib=380 rate=200
	WITHIN=5 expect_win leaker
}

check option by_option
check cache page_cache_is_free
check rule by_rule
check process for_each_process
check min-available on_the_machine
check margin fixed_margin
