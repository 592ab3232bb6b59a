# SPDX-License-Identifier: BSD-2-Clause
# Kernels and root images. Each is built once and named after a hash of its recipe, so that all of
# a user's clones share it. Nothing is installed on this machine.

CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/oomward

# cache_get NAME RECIPE BUILDER ARG...: prints the entry's folder, building it first if need be.
cache_get() {
	local name=$1 recipe=$2 key entry
	shift 2
	key=$(sha256sum <<<"$recipe")
	entry=$CACHE/$name-${key:0:12}
	mkdir -p "$CACHE"
	(
		flock 9
		[[ -d $entry ]] && exit
		echo "Building $name (once)" >&2
		rm -rf "$entry.part"
		mkdir -p "$entry.part/work"
		cd "$entry.part/work" || exit
		trap '(($? == 0)) || tail -n 20 "$entry.part/build.log" >&2' EXIT
		"$@" >../build.log 2>&1
		rm -rf "$entry.part/work"
		mv "$entry.part" "$entry"
	) 9>"$entry.lock"
	echo "$entry"
}

# Prints "URI SUITE" for each Debian source of this machine that has the label $1.
apt_sources() {
	# shellcheck disable=SC2016 # The fields are apt's, not the shell's.
	apt-get indextargets --format '$(REPO_URI) $(CODENAME)' "Label: $1" 'Identifier: Packages' |
		sort -u
}

apt_mirror() {
	local uri _
	read -r uri _ < <(apt_sources Debian) || die "apt knows no Debian mirror: run apt-get update"
	echo "$uri"
}

# Downloads the package that the kernel metapackage $1 stands for. Further arguments go to apt.
kernel_download() {
	local meta=$1 image parts
	shift
	image=$(apt-cache "$@" depends "$meta" | awk '$1 == "Depends:" && /linux-image-/ { print $2 }')
	# From 7.0 on, the image package is itself split into a binary and its modules.
	mapfile -t parts < <(apt-cache "$@" depends "$image" |
		awk '$1 ~ /Depends:/ && $2 ~ /^linux-(binary|modules)-[0-9]/ { print $2 }')
	apt-get "$@" download "$image" "${parts[@]}"
}

kernel_download_unstable() {
	local apt=(-oDir::Etc::SourceList="$PWD/sources.list" -oDir::Etc::SourceParts=/dev/null
		-oDir::State::Lists="$PWD/lists" -oDir::Cache="$PWD/cache")
	mkdir -p lists/partial cache
	echo "deb $(apt_mirror) unstable main" >sources.list
	apt-get "${apt[@]}" update
	kernel_download linux-image-cloud-amd64 "${apt[@]}"
}

kernel_build() {
	local deb modules
	case $1 in
	6.1) kernel_download linux-image-cloud-amd64 ;;
	6.12) kernel_download linux-image-6.12-cloud-amd64 ;;
	7) kernel_download_unstable ;;
	rt) kernel_download linux-image-rt-amd64 ;;
	esac
	mkdir -p tree/usr/lib
	ln -s usr/lib tree/lib
	for deb in *.deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink -C tree
	done
	modules=$(echo tree/lib/modules/*)
	depmod -b tree "${modules##*/}"
	find tree -type f -name 'vmlinuz*' -exec cp {} ../vmlinuz \;
	mkfs.ext4 -q -O ^has_journal -d tree/lib/modules ../modules.img 1G
}

# kernel_get NAME: prints a folder that holds vmlinuz and modules.img.
kernel_get() {
	cache_get "kernel-$1" "$(declare -f kernel_build kernel_download)" kernel_build "$1"
}

# initrd_build KERNEL_FOLDER
initrd_build() {
	local module
	apt-get download busybox-static
	dpkg-deb -x busybox-static*.deb busybox
	mkdir -p tree/lib/modules root/{dev,root,modules}
	debugfs -R 'rdump / tree/lib/modules' "$1/modules.img"
	modprobe -d tree -S "$(basename tree/lib/modules/[0-9]*)" --show-depends -a nvme crc32c_generic ext4 |
		awk '$1 == "insmod" && !seen[$2]++ { print $2 }' | while read -r module; do
		cp "$module" root/modules/
		echo "${module##*/}"
	done >root/modules/order
	find busybox -type f -path '*/bin/busybox' -exec cp {} root/ \;
	install "$GUEST/images/initrd-init" root/init
	(cd root && find . | ./busybox cpio -o -H newc) >../initrd.img
}

# initrd_get KERNEL_FOLDER: prints a folder that holds initrd.img. Only the cloud kernels have NVMe
# and ext4 built in.
initrd_get() {
	cache_get initrd "$1$(declare -f initrd_build; cat "$GUEST/images/initrd-init")" initrd_build "$1"
}

image_packages() {
	sed 's/#.*//' "$GUEST/images/base.packages" "$GUEST/images/$1.packages" | xargs -n 1 | sort -u
}

image_build() {
	local setup=$GUEST/images/$1.setup hooks=() sources
	[[ -e $setup ]] && hooks=(--customize-hook="upload '$setup' /tmp/setup"
		--customize-hook="chroot \"\$1\" bash -eu /tmp/setup")
	mapfile -t sources < <(echo "deb $(apt_mirror) bookworm main"
		apt_sources Debian-Security | sed 's/.*/deb & main/')
	apt-config dump --no-empty | grep -E '^Acquire::(Check-|https?::)' >apt.conf || true
	mmdebstrap --variant=essential --include="$(image_packages "$1" | paste -sd,)" \
		--aptopt="$PWD/apt.conf" --dpkgopt=force-unsafe-io \
		--dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
		"${hooks[@]}" bookworm root.tar "${sources[@]}"

	# NVMe disks are numbered in no fixed order, so the kernel finds this one by its partition ID.
	truncate -s 4100M ../root.img
	printf 'label-id: 0x00000001\nstart=2048\n' | sfdisk -q ../root.img
	mkdir root
	# shellcheck disable=SC2016 # $1 belongs to the inner shell.
	fakeroot sh -ec 'tar -xf root.tar -C root
		install "$1" root/unpack
		mkdir -p root/usr/lib/modules
		mkfs.ext4 -q -O ^has_journal -E offset=1048576 -d root ../root.img 4G' \
		- "$GUEST/images/unpack"
}

# image_get NAME: prints a folder that holds root.img, made from images/NAME.packages and, if it
# exists, the script images/NAME.setup, which runs inside the new root.
image_get() {
	local files=("$GUEST/images/unpack")
	[[ -e $GUEST/images/$1.packages ]] || die "no such image: $1"
	[[ -e $GUEST/images/$1.setup ]] && files+=("$GUEST/images/$1.setup")
	cache_get "image-$1" "$(image_packages "$1"; cat "${files[@]}"; declare -f image_build)" \
		image_build "$1"
}
