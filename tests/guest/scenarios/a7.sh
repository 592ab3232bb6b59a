# SPDX-License-Identifier: BSD-2-Clause
# Everything is in the root cgroup, where nothing is ever charged.

race_in_root() {
	keep service / flat mib=560 as=huge
	keep small / flat mib=10
	settle
	win_in / "$1" /
}

agent_start
for kind in slow fast populate; do
	check "$kind" race_in_root "$kind"
done
