// SPDX-License-Identifier: BSD-2-Clause
#include "loader/pins.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "snapshot/kernel.h"

#define BPFFS "/sys/fs/bpf"

static bool is_bpffs(const char *path)
{
	struct statfs filesystem;

	return !statfs(path, &filesystem) && filesystem.f_type == BPF_FS_MAGIC;
}

static int make_folder(const char *pin_path, struct text *problem)
{
	struct stat folder;

	if (!strncmp(pin_path, BPFFS "/", strlen(BPFFS "/")) && !is_bpffs(BPFFS) &&
	    mount("bpf", BPFFS, "bpf", MS_NOSUID | MS_NODEV | MS_NOEXEC, "mode=0700")) {
		text_addf(problem, "cannot mount " BPFFS ": %m; run 'mount -t bpf bpf " BPFFS "'");
		return -ENODEV;
	}
	if (mkdir(pin_path, 0700) && errno != EEXIST) {
		text_addf(problem, "cannot make %s: %m", NAME_TEXT(pin_path));
		return -EIO;
	}
	if (!is_bpffs(pin_path)) {
		rmdir(pin_path);
		text_addf(problem, "%s is not on a BPF filesystem, such as " BPFFS,
			  NAME_TEXT(pin_path));
		return -EINVAL;
	}
	/* Whoever could replace a pin could choose the victims. */
	if (lstat(pin_path, &folder) || folder.st_uid != geteuid() ||
	    folder.st_mode & (S_IWGRP | S_IWOTH)) {
		text_addf(
			problem,
			"another user can write to %s; remove it, or give --pin a folder of its own",
			NAME_TEXT(pin_path));
		return -EPERM;
	}
	return 0;
}

/* flock() keeps other agents out. Only a record lock can be seen without being taken. */
int pins_claim(const char *pin_path, struct text *problem)
{
	struct flock sign = { .l_type = F_RDLCK };
	int error = make_folder(pin_path, problem);
	int folder;

	if (error)
		return error;
	folder = open(pin_path, O_RDONLY | O_DIRECTORY);
	if (folder < 0 || flock(folder, LOCK_EX | LOCK_NB) || fcntl(folder, F_OFD_SETLK, &sign)) {
		error = errno;
		if (error == EWOULDBLOCK)
			text_addf(problem, "another agent is already running on %s",
				  NAME_TEXT(pin_path));
		else
			text_addf(problem, "cannot lock %s: %m", NAME_TEXT(pin_path));
		fd_close(&folder);
		return -error;
	}
	kernel_remove_pins(pin_path);
	return 0;
}

int pins_check_claimed(const char *pin_path, struct text *problem)
{
	CLOSE_ON_RETURN int folder = open(pin_path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct flock sign = { .l_type = F_WRLCK };

	if (folder < 0 && errno == EACCES) {
		text_addf(problem, "cannot read %s; run this as root", NAME_TEXT(pin_path));
		return -EACCES;
	}
	if (folder < 0 || fcntl(folder, F_OFD_GETLK, &sign) || sign.l_type == F_UNLCK) {
		text_addf(problem,
			  "no agent is running on %s; start one with 'oomward run --dry-run'",
			  NAME_TEXT(pin_path));
		return -ESRCH;
	}
	return 0;
}
