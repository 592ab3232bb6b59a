# SPDX-License-Identifier: BSD-2-Clause
# Boots one guest and counts its results. The guest's second serial port carries what the scenarios
# print, and among that the lines "@ok", "@fail", "@round" and "@done".

# Besides the root: skip what only costs time under emulation, and keep a slow serial console out
# of the races. The whole kernel log comes back as kernel.log.
KERNEL_ARGS='root=PARTUUID=00000001-01 rootwait rootfstype=ext4 rw init=/unpack devtmpfs.mount=0
	console=ttyS0 loglevel=3 panic=-1 log_buf_len=1M mitigations=off cryptomgr.notests
	no_timer_check tsc=reliable oomward.guest'
# The guest enforces the timeout itself, and then still returns its logs. This is for a dead one.
TIMEOUT_SLACK_S=60

qemu_pid=''
declare -A boot_names=()

boot_prepare() {
	kernel_get "$(setting "$1" kernel)" >/dev/null
	image_get "$(setting "$1" image)" >/dev/null
}

boot_stop() {
	[[ $qemu_pid ]] || return 0
	kill "$qemu_pid" 2>/dev/null || true
	wait "$qemu_pid" || true
	qemu_pid=''
}

# qemu_add_disk SERIAL FILE [OPTIONS]
qemu_add_disk() {
	qemu+=(-drive "id=$1,file=$2,if=none,format=raw,cache=unsafe${3:+,$3}"
		-device "nvme,drive=$1,serial=$1")
}

qemu_add_empty_disk() {
	rm -f "$work/$1.img"
	truncate -s "$2" "$work/$1.img"
	qemu_add_disk "$1" "$work/$1.img" "${3:+throttling.$3}"
}

# qemu_describe BOOT DIR: fills the array qemu.
qemu_describe() {
	local kernel name size limit port forwards='' extra accel=tcg,thread=multi
	kernel=$(kernel_get "$(setting "$1" kernel)")
	read -ra extra <<<"$(setting "$1" qemu | xargs)"
	[[ ${extra[*]} == *-icount* ]] && accel=tcg
	qemu=(qemu-system-x86_64 -accel "$accel" -cpu "qemu64,+rdrand" -nodefaults -display none
		-no-reboot -smp "$(setting "$1" cpus)" -m "$(setting "$1" memory)"
		-kernel "$kernel/vmlinuz" -append "$(xargs <<<"$KERNEL_ARGS $(setting "$1" append)")"
		-chardev "file,id=console,path=$2/console.log,append=on"
		-serial chardev:console -serial stdio "${extra[@]}")
	[[ $(setting "$1" kernel) != rt ]] || qemu+=(-initrd "$(initrd_get "$kernel")/initrd.img")
	qemu_add_disk root "$(image_get "$(setting "$1" image)")/root.img" snapshot=on
	qemu_add_disk modules "$kernel/modules.img" snapshot=on
	qemu_add_disk payload "$work/payload.tar"
	qemu_add_empty_disk results 2G
	while read -r name size limit; do
		qemu_add_empty_disk "$name" "$size" "$limit"
	done < <(setting "$1" disk)
	for port in $(setting "$1" forward); do
		forwards+=",hostfwd=tcp:127.0.0.1:$port-:$port"
	done
	[[ -z $forwards ]] || qemu+=(-nic "user,model=virtio-net-pci,restrict=on$forwards")
}

# boot_follow LABEL TIMEOUT_S: prints and counts the guest's lines; fails if it did not finish.
boot_follow() {
	local line deadline=$((SECONDS + $2))
	while ((SECONDS < deadline)) && IFS= read -r -t $((deadline - SECONDS)) line; do
		line=${line%$'\r'}
		case $line in
		@round) deadline=$((SECONDS + $2)) ;;
		@ok\ *) passed=$((passed + 1)) && echo "ok    [$1] ${line#* }" ;;
		@fail\ *) failed=$((failed + 1)) && echo "FAIL  [$1] ${line#* }" ;;
		@done) return 0 ;;
		*) printf '%s\n' "$line" ;;
		esac
	done
	return 1
}

# boot_name BOOT: sets name to one like 6.1-a1 that no other boot of this run has.
boot_name() {
	name=${boot_scenarios[$1]%%$'\n'*}
	name=$(setting "$1" kernel)-$(basename "$name" .sh)${control:+-control}
	while [[ ${boot_names[$name]:-} ]]; do name+=+; done
	boot_names[$name]=1
}

# A waiter that outlived this run would keep the queue locked.
lock() {
	setpriv --pdeathsig KILL flock "$1"
}

# take_seats FD FD: a guest takes both, or a neighbour would spoil its timing; with --untimed, one.
take_seats() {
	local queue
	exec {queue}>"$CACHE/queue.lock"
	flock -n "$queue" || { echo "Waiting for other guests to end" >&2 && lock "$queue"; }
	if [[ $untimed ]]; then
		until flock -n "$2" || flock -w 0.5 "$1"; do :; done
	else
		lock "$1"
		lock "$2"
	fi
	exec {queue}>&-
}

boot_run() {
	local name dir label timeout qemu seat other_seat output failed_before=$failed
	boot_name "$1"
	dir=$out/$name
	label="$(setting "$1" kernel) x$(setting "$1" cpus)${control:+ control}"
	timeout=$(printf %s "${boot_scenarios[$1]}" | cut -f1 | sort -n | tail -n 1)
	rm -rf "$dir"
	mkdir -p "$dir"
	payload_pack "$1"
	qemu_describe "$1" "$dir"

	exec {seat}>"$CACHE/guest.lock" {other_seat}>"$CACHE/other-guest.lock"
	take_seats "$seat" "$other_seat"
	exec {output}< <(exec setpriv --pdeathsig KILL "${qemu[@]}" </dev/null 2>>"$dir/console.log")
	qemu_pid=$!
	if ! boot_follow "$label" $((timeout + TIMEOUT_SLACK_S)) <&"$output"; then
		failed=$((failed + 1))
		echo "FAIL  [$label] the guest died or hung"
	fi
	boot_stop
	exec {output}<&- {seat}>&- {other_seat}>&-

	tar -xmf "$work/results.img" -C "$dir" --no-same-owner
	if ((failed > failed_before)); then
		tail -n 30 "$dir/console.log" | sed '/terminating on signal/d; s/^/  console: /'
		echo "  The console, the kernel log and the agent's logs are in $dir"
	fi
}
