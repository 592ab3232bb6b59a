# SPDX-License-Identifier: BSD-2-Clause
# SIGHUP reads the configuration again, and a bad one leaves the old settings in force.
# control: none

# A job grows beside a flat one, and needs it gone.
expect_victim() {
	cgroup box max=150M
	start flat box flat mib=80 as=huge
	stage_changed
	[[ $1 == flat ]] || settle
	log_forget
	start grower box leak mib=100
	expect_win "$1"
	stop flat grower
}

good_then_bad() {
	agent_configure <<<'[agent]'
	expect_victim grower

	agent_configure <<<$'[rule grower]\nname = grower\nprotect = always'
	expect_victim flat

	printf '[rule grower]\nname = grower\nprotct = no\n' >"$AGENT_CONFIG"
	agent_signal HUP
	expect_record reload '"reason"'
	wait_until 5 agent_has_said 'oomward.conf:3.*protect' ||
		fail "it did not name the line and the key: $(agent_said)"
	expect_victim flat
}

check reload good_then_bad
