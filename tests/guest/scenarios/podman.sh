# SPDX-License-Identifier: BSD-2-Clause
# Podman with crun and runc. The agent runs on the host, and then from its own image.
# image: trixie
# init: /lib/systemd/systemd
# file: build/oomward-image.tar
# timeout: 150

# shellcheck source=tests/guest/lib/neighbours.sh
. /guest/lib/neighbours.sh

# contain NAME PODMAN_OPTIONS LOAD...
contain() {
	local options
	read -ra options <<<"$2"
	podman run --detach --name "$1" "${options[@]}" workload /workload "${@:3}" "name=$1" >/dev/null
}

remove_containers() {
	podman pod rm --force --time 0 --all >/dev/null
	podman rm --force --time 0 --ignore lone >/dev/null
}

# pod_loses_one_container RUNTIME
pod_loses_one_container() {
	local pod
	remove_containers
	pod=$(podman --runtime "$1" pod create --network none --memory 400m)
	contain service "--runtime $1 --pod $pod" flat mib=220
	contain small "--runtime $1 --pod $pod" flat mib=10
	contain runaway "--runtime $1 --pod $pod" leak gated=1
	race_beside catatonit small
	expect_field victim pod "$pod"
	expect_field victim container "$(podman inspect --format '{{.Id}}' runaway)"
	expect_field victim runtime podman
}

# lone_container_is_oom_killed RUNTIME
lone_container_is_oom_killed() {
	remove_containers
	contain lone "--runtime $1 --network none --memory 200m" leak gated=1
	adopt lone
	release lone
	expect_kernel_kills lone
	expect_record defer
	podman wait lone >/dev/null
	expect_text "$(podman inspect --format '{{.State.OOMKilled}}' lone)" true
}

# These two follow packaging/kubernetes/oomward.yaml.
agent_start_in_image() {
	agent_stop
	log_forget
	mkdir -p /run/oomward /run/configuration
	printf '%s\n' '[agent]' 'dry-run = no' 'log = -' >/run/configuration/oomward.conf
	setsid podman run --name agent --privileged --pid host --cgroupns host --network none \
		--read-only -v /run/configuration:/etc/oomward:ro -v /sys/fs/cgroup:/sys/fs/cgroup \
		-v /sys/fs/bpf:/sys/fs/bpf -v /run/oomward:/run/oomward "$1" run --node worker-1 \
		>>"$AGENT_LOG" 2>>"$AGENT_STDERR" &
	wait_until 60 log_has start '"node":"worker-1"' || fail "no start: $(<"$AGENT_STDERR")"
	podman inspect --format '{{.State.Pid}}' agent >/run/agent/pid
}

sidecar_serves_metrics() {
	podman run --detach --name serve --user 65534:65532 --cap-drop all --pid host --network host \
		--security-opt no-new-privileges --read-only -v /sys/fs/cgroup:/sys/fs/cgroup:ro \
		-v /run/oomward:/run/oomward:ro "$1" serve >/dev/null
	expect_metrics
	podman rm --force --time 0 serve >/dev/null
}

# Its locks would be in /dev/shm, which is emptied between cases.
printf '%s\n' '[engine]' 'lock_type = "file"' >/etc/containers/containers.conf
tar -c -C /usr/local/bin workload | podman import --quiet - workload >/dev/null
agent_start
check pod-crun pod_loses_one_container crun
check lone-runc lone_container_is_oom_killed runc

with_agent || exit 0
image=$(podman load --quiet --input /guest/files/oomward-image.tar)
agent_start_in_image "${image##* }"
check image-pod-runc pod_loses_one_container runc
check image-lone-crun lone_container_is_oom_killed crun
check image-serve sidecar_serves_metrics "${image##* }"
