# SPDX-License-Identifier: BSD-2-Clause
# Turns scenarios into boots. A boot is a text of "key: value" lines that describes one machine;
# scenarios whose headers ask for the same machine share it.

boots=()
declare -A boot_scenarios=()

# setting TEXT KEY: prints every value of KEY.
setting() {
	local line
	while read -r line; do
		[[ $line == "$2: "* ]] && echo "${line#*: }"
	done <<<"$1"
	return 0
}

# setting_last TEXT KEY DEFAULT
setting_last() {
	local values
	values=$(setting "$1" "$2")
	values=${values:-$3}
	echo "${values##*$'\n'}"
}

scenario_path() {
	local path=$GUEST/scenarios/$1.sh
	[[ $1 == */* ]] && path=$1
	[[ -f $path ]] || die "no scenario '$1'; they are in tests/guest/scenarios/"
	realpath "$path"
}

# Prints the "key: value" lines of the comment that opens the file $1, then the command line's.
scenario_settings() {
	sed -n '/^#/!q; s/^# \([a-z]*: \)/\1/p' "$1"
	printf '%s\n' "${overrides[@]}"
}

# machine_describe KERNEL SETTINGS
machine_describe() {
	echo "kernel: $1"
	echo "cpus: $(setting_last "$2" cpus 2)"
	echo "memory: $(setting_last "$2" memory 1024)"
	echo "image: $(setting_last "$2" image base)"
	grep -E '^(init|append|disk|file|forward|qemu): ' <<<"$2" || true
}

# plan_boots KERNEL SCENARIO[:CASES]...
plan_boots() {
	local kernel=$1 scenario cases path settings boot
	shift
	for scenario; do
		cases='*'
		[[ $scenario == *:* ]] && cases=${scenario#*:}
		path=$(scenario_path "${scenario%%:*}")
		settings=$(scenario_settings "$path")
		[[ " $(setting_last "$settings" kernels "$kernel") " == *" $kernel "* ]] || continue
		[[ $control && $(setting "$settings" control) == none ]] && continue
		boot=$(machine_describe "$kernel" "$settings")
		if [[ $(setting "$settings" boot) == own || $(setting "$settings" init) ]]; then
			boot+=$'\n'"for: $scenario"
		fi
		[[ ${boot_scenarios[$boot]:-} ]] || boots+=("$boot")
		boot_scenarios[$boot]+="$(setting_last "$settings" timeout 60)"$'\t'"$cases"$'\t'"$path"$'\n'
	done
}

# Builds what every boot of this run gets: the installed product and the guest's half of the tests.
payload_stage() {
	mkdir -p "$work/payload/guest"
	MAKEFLAGS='' make -s -j2 -C "$ROOT" guest-payload DESTDIR="$work/payload" PREFIX=/usr \
		>"$work/make.log" 2>&1 || { cat "$work/make.log" >&2 && die "the build failed"; }
	cp -r "$GUEST"/{init,supervise,lib} "$work/payload/guest/"
}

payload_add_file() {
	local source=${1%%:*} target=$2/guest/files/
	[[ $1 == *:* ]] && target=$2/${1#*:}
	[[ $source == /* ]] || source=$ROOT/$source
	mkdir -p "${target%/*}"
	cp -rL --remove-destination "$source" "$target"
}

# payload_pack BOOT: adds the boot's own scenarios, files and plan, and writes $work/payload.tar.
payload_pack() {
	local own=$work/own timeout cases path file
	rm -rf "$own"
	# One tree, because tar makes a folder private if it comes twice.
	cp -al "$work/payload" "$own"
	mkdir "$own/guest/scenarios"
	while IFS=$'\t' read -r timeout cases path; do
		cp "$path" "$own/guest/scenarios/"
		printf '%s\t%s\t%s\n' "$timeout" "$cases" "${path##*/}"
	done < <(printf %s "${boot_scenarios[$1]}") >"$own/guest/plan"
	printf 'export %q\n' "KERNEL=$(setting "$1" kernel)" "ROUNDS=$rounds" "CONTROL=$control" \
		"INIT=$(setting_last "$1" init '')" "FORWARD=$(setting "$1" forward)" \
		"${variables[@]}" >"$own/guest/environment"
	while read -r file; do
		payload_add_file "$file" "$own"
	done < <(setting "$1" file)
	tar -cf "$work/payload.tar" -b 1024 --owner=0 --group=0 --mode=go+rX,go-w -C "$own" .
}
