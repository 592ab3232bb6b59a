# SPDX-License-Identifier: BSD-2-Clause
# The guest's half of tests/serve/prometheus: A1, while a server without root is scraped.
# shellcheck shell=bash

# shellcheck source=tests/guest/lib/view.sh
. /guest/lib/view.sh

is_scraped() {
	[[ $(ss -Htn state established "sport = $FORWARD") ]]
}

scraped_race() {
	stage_slot
	wait_until 30 is_scraped || fail "nothing scrapes port $FORWARD"
	# A counter's increase shows only between two scrapes.
	sleep 4
	race_in_slot slow
	sleep 5
	fetch "$FORWARD" /metrics >"$OUT/metrics"
}

reader_group
agent_start
serve_start ":$FORWARD"
check a1 scraped_race
