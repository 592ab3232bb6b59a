# SPDX-License-Identifier: BSD-2-Clause
# A runaway in a 400 MiB group-killed slot, beside a flat 220 MiB service and two small jobs.

agent_start
for kind in "${RUNAWAYS[@]}"; do
	check "$kind" race_in_slot "$kind"
done
