# SPDX-License-Identifier: BSD-2-Clause
# Each policy picks its own victim from the same four jobs. The leaker needs just one of them gone.

# policy_picks CGROUP POLICY VICTIM
policy_picks() {
	cgroup "$1" max=240M
	start large "$1" flat mib=120 as=huge
	start greedy "$1" flat mib=30 as=huge
	start volunteer "$1" flat mib=30 as=huge adj=1000
	stage_changed
	settle
	start leaker "$1" leak mib=70 rate=100
	expect_win "$3"
	expect_field policy "$2"
}

by_rule() {
	policy_picks "$1" "$@"
}

by_option() {
	agent_start --policy size
	policy_picks box size large
}

agent_configure < <(
	printf '[rule greedy]\nname = greedy\nshare = 1%%\n'
	for policy in blame lesser-evil size overuse growth kernel; do
		printf '[rule %s]\ncgroup = /%s\npolicy = %s\n' "$policy" "$policy" "$policy"
	done
)
check blame by_rule blame leaker
check lesser-evil by_rule lesser-evil leaker
check size by_rule size large
check overuse by_rule overuse greedy
check growth by_rule growth leaker
check kernel by_rule kernel volunteer
check option by_option
