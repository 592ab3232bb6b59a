# SPDX-License-Identifier: BSD-2-Clause
# Two agents in dry-run watch the same mixes, a third of them near misses: one on the defaults,
# and one with a fixed margin.
# timeout: 120
# file: tests/bench/lib:/guest/bench

# shellcheck source=tests/bench/lib/bench.sh
. /guest/bench/bench.sh
# shellcheck source=tests/bench/lib/mixes.sh
. /guest/bench/mixes.sh

# Longer than the slowest culprit takes to cross the margin.
WINDOW_S=15

# On two cores, 3 to 6% of a slot.
printf '%s\n' 'margin-per-core = 2M' 'pin = /sys/fs/bpf/oomward-margin' 'recorder = none' >margin.conf
oomward run --dry-run --config margin.conf --log margin.jsonl 2>margin.stderr &
margin_pid=$!
agent_start --dry-run
wait_until 60 test -s margin.jsonl || fail "the second agent did not start: $(<margin.stderr)"

mixes_run 3
sleep "$WINDOW_S"
agent_stop
kill "$margin_pid"
wait "$margin_pid"
oomward report --json --window "$WINDOW_S" "$AGENT_LOG" >wall.json
oomward report --json --window "$WINDOW_S" margin.jsonl >margin.json
