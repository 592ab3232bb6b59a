# SPDX-License-Identifier: BSD-2-Clause
# The limit is on a grandparent, made and set after the agent starts. A larger process is outside.

limit_on_grandparent() {
	local top=late$ROUND
	keep outsider outside flat mib=400 as=huge
	start service "$top/group/service" flat mib=120 as=huge
	cgroup "$top" max=200M
	stage_changed
	settle
	start runaway "$top/group/runaway" leak
	expect_win runaway
	expect_field domain "/$top"
}

agent_start
check grandparent limit_on_grandparent
