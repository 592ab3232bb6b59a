# SPDX-License-Identifier: BSD-2-Clause
# What shields a job that is to blame, and what widens a kill.

# The grower needs just the flat job gone. It is in box/$1, which the caller has marked.
grower_is_spared() {
	cgroup box max=150M
	start flat box/flat flat mib=80 as=huge
	start grower "box/$1" leak mib=100 "${@:2}"
	expect_win flat
}

marked() {
	cgroup "box/$1"
	setfattr -n "user.oomd_$1" -v 1 "$CGROUPS/box/$1"
	grower_is_spared "$1"
}

reserved() {
	cgroup box low=110M
	cgroup box/reserved low=110M
	grower_is_spared reserved
}

whole_cgroup() {
	cgroup box max=150M
	keep service box/service flat mib=80 as=huge
	settle
	start helper box/team flat mib=2
	start leaker box/team leak
	expect_dead helper leaker
	expect_records 1 preempt
	expect_field victim unit cgroup
}

only_listed() {
	agent_configure <<-'END'
		[rule expendable]
		name = flat
		only = yes
	END
	grower_is_spared unlisted
}

confined() {
	agent_start --cgroup "$CGROUPS/box"
	cgroup elsewhere max=50M
	cgroup box max=50M
	start small1 elsewhere flat mib=5
	start small2 box flat mib=5
	start outsider elsewhere leak
	expect_kernel_kills outsider
	stop outsider
	round_begin
	start insider box leak
	expect_win insider
}

agent_configure <<'END'
[rule precious]
name = precious
protect = last

[rule team]
cgroup = /box/team
unit = cgroup
END
check omit marked omit
check avoid marked avoid
check memory-low reserved
check protect-last grower_is_spared plain name=precious
check unit whole_cgroup
check only only_listed
check confined confined
