# SPDX-License-Identifier: BSD-2-Clause
# Random mixes under the defaults; every fifth has no culprit. The other policies rank the same log.
# timeout: 120
# file: tests/bench/lib:/guest/bench

# shellcheck source=tests/bench/lib/bench.sh
. /guest/bench/bench.sh
# shellcheck source=tests/bench/lib/mixes.sh
. /guest/bench/mixes.sh

agent_start
mixes_run 5
agent_stop
for policy in blame growth lesser-evil size overuse kernel; do
	oomward report --json --policy "$policy" "$AGENT_LOG" >"$policy.json"
done
