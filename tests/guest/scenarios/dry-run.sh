# SPDX-License-Identifier: BSD-2-Clause
# In dry-run the kernel does the killing. The log has one decision an incident, and the kills.
# control: none

# kernel_acts DOMAIN KIND CGROUP
kernel_acts() {
	runaway "$2" "$3" "$1"
	expect_kernel_kills runaway
	expect_records 1 would_preempt
	job_pid runaway
	expect_field victim pid "$REPLY"
	expect_field domain "/${1#/}"
	expect_record kernel_kill '"comm":"service"'
	expect_field domain "/${1#/}"
	field "$RECORD" oom_id
	# The service, the two small jobs and the runaway, as one event.
	expect_records 4 kernel_kill "\"oom_id\":$REPLY,"
	expect_records 1 would_preempt
}

in_slot() {
	stage_slot
	kernel_acts slot "$1" slot/runaway
	expect_field co_runners 3
}

on_machine() {
	stage_machine
	kernel_acts / "$1" node/runaway
}

agent_start --dry-run
expect_record start '"dry_run":true'
for kind in slow fast populate threads; do
	check "slot-$kind" in_slot "$kind"
done
for kind in slow fast; do
	check "machine-$kind" on_machine "$kind"
done
