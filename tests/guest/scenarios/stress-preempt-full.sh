# SPDX-License-Identifier: BSD-2-Clause
# With preempt=full on one CPU, which the held thread must give up to the agent.
# cpus: 1
# append: preempt=full
# kernels: 6.1 6.12 7

mountpoint -q /sys/kernel/debug || mount -t debugfs debugfs /sys/kernel/debug
expect_text "$(</sys/kernel/debug/sched/preempt)" '\(full\)'
agent_start
for kind in fast populate threads; do
	check "slot-$kind" race_in_slot "$kind"
done
for kind in fast populate threads; do
	check "machine-$kind" race_on_machine "$kind"
done
