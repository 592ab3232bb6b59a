# SPDX-License-Identifier: BSD-2-Clause
# One binary runs as scheduler and as worker. The scheduler grows, but a rule protects it.

# protected_by RULE SCHEDULER_CGROUP [OPTION]
protected_by() {
	cgroup box max=200M
	start worker box/work flat name=engine mib=80
	start scheduler "$2" leak name=engine mib=150 gated=1 "${@:3}"
	expect_explanation scheduler "$1"
	release scheduler
	expect_win worker
}

agent_configure <<'END'
[rule by-argument]
argument = seed=7
protect = always

[rule by-user]
user = daemon
protect = always

[rule by-cgroup]
cgroup = /box/control
protect = always
END
check argument protected_by by-argument box/work seed=7
check user protected_by by-user box/work uid=1
check cgroup protected_by by-cgroup box/control
