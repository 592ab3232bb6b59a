# SPDX-License-Identifier: BSD-2-Clause
# The gentle steps that rules ask for: a signal at 80%, and time to exit before the wall.

# Cool-downs are for each domain, so every round has its own.
drops_its_cache() {
	cgroup "cache/$ROUND" max=200M
	start small "cache/$ROUND" flat mib=5
	start cache "cache/$ROUND" leak head=140 rate=25 on-usr1=drop
	sleep 3
	expect_dead
	expect_records 1 relieve
	expect_field signal SIGUSR1
	expect_spared
}

exits_in_its_grace() {
	cgroup "patient/$ROUND" max=100M
	start small "patient/$ROUND" flat mib=5
	start patient "patient/$ROUND" leak rate=12 on-term=2000
	expect_win patient
	expect_field signal SIGTERM
	expect_text "$(<"$JOBS/patient.stderr")" 'clean exit'
	expect_records 0 escalate
}

agent_configure <<'END'
[rule cache]
name = cache
relief = SIGUSR1

[rule patient]
name = patient
grace = 3s
END
check relief drops_its_cache
check grace exits_in_its_grace
