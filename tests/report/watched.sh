# SPDX-License-Identifier: BSD-2-Clause
# The guest's half of guest.test.mjs: two incidents for a report, then more while a browser watches.
# timeout: 120
# shellcheck shell=bash

# shellcheck source=tests/guest/lib/view.sh
. /guest/lib/view.sh

is_watched() {
	[[ $(ss -Htn state established "sport = $FORWARD") ]]
}

leak() {
	stage_slot
	start leaker slot/leaker leak rate=60 "name=$1"
}

kernel_kills_all() {
	agent_start --dry-run
	leak leaker
	expect_kernel_kills leaker
	expect_records 4 kernel_kill
	expect_record history
}

agent_kills_one() {
	agent_start
	leak '</script>'
	expect_win leaker
	expect_record history
	dmesg | oomward report --html "$OUT/report.html" --kernel-log - "$AGENT_LOG"
}

# The browser competes for the host's processors, so who wins these races is not judged.
leak_while_watched() {
	serve_start ":$FORWARD"
	echo "The page is served"
	wait_until 60 is_watched || fail "no browser came"
	while is_watched; do
		leak watched
		wait_until 30 job_gone leaker
	done
	kill "$SERVER_PID"
}

reader_group
check dry-run kernel_kills_all
check enforcing agent_kills_one
check live leak_while_watched
