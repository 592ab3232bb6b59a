# SPDX-License-Identifier: BSD-2-Clause
# A runaway with no limit, against the machine, beside a larger flat service and two small jobs.

agent_start
for kind in "${RUNAWAYS[@]}"; do
	check "$kind" race_on_machine "$kind"
done
