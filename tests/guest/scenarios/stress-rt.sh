# SPDX-License-Identifier: BSD-2-Clause
# On PREEMPT_RT nobody is held, and the agent says so. It may lose a race, but it never kills the
# wrong job, and the shortage ends.
# kernels: rt
# control: none

# never_worse DOMAIN KIND
never_worse() {
	if [[ $1 == slot ]]; then stage_slot; else stage_machine; fi
	runaway "$2" "$1/runaway" "${1/node//}"
	wait_until "$WITHIN" job_gone runaway || fail "the runaway lives"
	if kernel_has_killed; then
		echo "  $CASE: the kernel came first"
		expect_record kernel_kill
		expect_victims_named runaway
	else
		expect_win runaway
	fi
	agent_holds
	expect_between "the number of holds" "$REPLY" 0 0
}

agent_start
expect_degraded hold
for domain in slot node; do
	for kind in slow fast threads; do
		check "$domain-$kind" never_worse "$domain" "$kind"
	done
done
