# SPDX-License-Identifier: BSD-2-Clause
# The same runaway twice: under the kernel alone, then under oomward. This is `make demo`.
# control: none

show_runaway() {
	local name
	stage_slot
	round_begin
	runaway medium slot/runaway slot
	wait_until 30 job_gone runaway
	wait_until 1 all_gone service small1 small2 || true
	for name in service small1 small2 runaway; do
		printf '    %-8s %s\n' "$name" "$(job_alive "$name" && echo lives || echo KILLED)"
	done
}

cat <<'END'

A 400 MiB slot with memory.oom.group=1 runs a flat 220 MiB service and two small jobs.
A fourth job starts to leak 100 MiB a second.

1. Under the kernel alone:
END
CONTROL=1 show_runaway
dmesg -t | grep -m1 'Killed process' | sed 's/,.*//; s/^/    kernel: /'
all_gone service small1 small2 || fail "the kernel spared a job"
stage_clear

printf '\n2. Under oomward:\n'
agent_start
show_runaway
expect_win runaway
wait_until 5 agent_has_said runaway
agent_said | fold -sw 96 | sed 's/^/    /'
echo
