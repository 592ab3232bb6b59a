# SPDX-License-Identifier: BSD-2-Clause
# A1 and A2 among 1,500 idle processes, while the small jobs take and free memory all the time.

agent_start
for kind in "${RUNAWAYS[@]}"; do
	check "slot-$kind" crowded_race_in_slot "$kind"
done
for kind in "${RUNAWAYS[@]}"; do
	check "machine-$kind" crowded_race_on_machine "$kind"
done
