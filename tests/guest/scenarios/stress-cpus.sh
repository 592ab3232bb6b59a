# SPDX-License-Identifier: BSD-2-Clause
# Eight CPUs, each with its own stock of charges and free pages.
# cpus: 8
# timeout: 120

agent_start
for kind in fast threads; do
	check "slot-$kind" race_in_slot "$kind"
done
for kind in fast threads; do
	check "machine-$kind" race_on_machine "$kind"
done
