/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The configuration once read. It holds no pointer, so that the command can hand it to the agent
 * as plain bytes. Comments give each field's key in the file.
 */
#pragma once

#include "base/base.h"

#define SETTINGS_MAX_RULES 64
#define SETTINGS_STRING_BYTES 8192

#define DEFAULT_CONFIG_PATH "/etc/oomward/oomward.conf"
#define DEFAULT_PIN_PATH "/sys/fs/bpf/oomward"
#define DEFAULT_RECORDER_PATH "/run/oomward/recorder"

/* `count` terminated strings that follow each other in settings.strings. */
struct string_list {
	uint16_t offset;
	uint16_t count;
};

/* A size, or a percentage of some whole. Zero in both means unset. */
struct amount {
	uint64_t bytes;
	double percent;
};

enum policy {
	POLICY_UNSET,
	POLICY_BLAME,
	POLICY_LESSER_EVIL,
	POLICY_SIZE,
	POLICY_OVERUSE,
	POLICY_GROWTH,
	POLICY_KERNEL,
	POLICY_COUNT
};

enum protection {
	PROTECT_UNSET,
	PROTECT_NO,
	PROTECT_LAST,
	PROTECT_ALWAYS,
	PROTECT_COUNT
};

enum priority {
	PRIORITY_UNSET,
	PRIORITY_LOW,
	PRIORITY_NORMAL,
	PRIORITY_HIGH,
	PRIORITY_MAX,
	PRIORITY_COUNT
};

enum job_unit {
	UNIT_UNSET,
	UNIT_PROCESS,
	UNIT_TREE,
	UNIT_PROCESS_GROUP,
	UNIT_CGROUP,
	UNIT_SLOT,  /* only in rules: the cgroup is a batch slot */
	UNIT_SWARM, /* never in rules */
	UNIT_COUNT
};

enum relief {
	RELIEF_UNSET,
	RELIEF_SIGNAL,
	RELIEF_RECLAIM,
	RELIEF_COMMAND
};

enum toggle {
	TOGGLE_UNSET,
	TOGGLE_NO,
	TOGGLE_YES
};

/* What a rule sets. Each field comes from the first matching rule that sets it. */
struct effects {
	enum protection protect; /* protect = no | last | always */
	enum priority priority;  /* priority = low | normal | high | max */
	enum job_unit unit;      /* unit = process | tree | process-group | cgroup | slot */
	enum policy policy;      /* policy: for the domains that `cgroup` matches */
	struct amount share;     /* share: the job's due, of its domain's limit */
	struct amount limit;     /* limit: declared, of the machine's memory */
	uint64_t grace_ns;       /* grace: from SIGTERM to SIGKILL */
	enum relief relief;      /* relief = SIGUSR1 | reclaim | /a/command and its arguments */
	int relief_signal;
	struct string_list relief_command;
	enum toggle only;           /* only: once any rule says yes, only such jobs may be killed */
	enum toggle kill_throttled; /* kill-throttled: kill when stuck above memory.high */
	enum toggle enforce_job_limit; /* enforce-job-limit: act on a job ad or RLIMIT_RSS */
};

/*
 * [rule NAME]. Matchers are fnmatch(3) patterns. A repeated key adds an alternative; different
 * keys must all match. A cgroup pattern also covers everything below what it matches.
 */
struct rule {
	struct string_list name;
	uint32_t line;
	struct string_list cgroups;     /* cgroup: from the root of the hierarchy, as "/a/b" */
	struct string_list uids;        /* user: resolved to decimal numbers */
	struct string_list names;       /* name: the process's comm */
	struct string_list executables; /* executable: the whole path */
	struct string_list arguments;   /* argument: any one argument, or all joined by spaces */
	struct effects effects;
};

/* [agent], and the command line. */
struct settings {
	bool dry_run;                   /* dry-run */
	enum policy policy;             /* policy: blame */
	struct string_list cgroups;     /* cgroup: confine to these, as "/a/b" */
	struct amount limit;            /* limit: declared on each of them */
	struct amount warn_at;          /* warn-at: 80% of the limit */
	uint64_t warn_before_ns;        /* warn-before: 10 s ahead of the forecast wall */
	uint64_t cool_down_ns;          /* cool-down: 5 s between gentle steps */
	uint64_t grace_ns;              /* grace: 2 s */
	bool stall_kill;                /* stall-kill: yes */
	uint64_t stall_time_ns;         /* stall-time: 5 s */
	uint64_t margin_per_core_bytes; /* margin-per-core: act this far ahead, not at the wall */
	struct amount min_available;    /* min-available: a declared limit on the machine */
	struct amount min_swap_free;    /* min-swap-free: ...only while this little swap is free */
	struct string_list before_kill; /* before-kill: an absolute path and its arguments */
	struct string_list after_kill;  /* after-kill: the same */

	struct string_list node;          /* node: the host name */
	struct string_list site;          /* site */
	struct string_list groups;        /* group: repeated, such as "rack:7" */
	struct string_list log_path;      /* log: none */
	uint64_t log_size_bytes;          /* log-size: 16 MiB a file */
	uint32_t log_keep;                /* log-keep: 4 rotated files */
	struct string_list recorder_path; /* recorder: DEFAULT_RECORDER_PATH, or "none" */
	uint64_t recorder_size_bytes;     /* recorder-size: 128 KiB */
	struct string_list pin_path;      /* pin: DEFAULT_PIN_PATH */
	struct string_list config_path;   /* the file that was read, if any */

	uint32_t rule_count;
	struct rule rules[SETTINGS_MAX_RULES];
	uint32_t strings_used_bytes;
	char strings[SETTINGS_STRING_BYTES];
};

/* Names as the file, the command line and the log spell them; NULL for the unset value. */
extern const char *const policy_names[POLICY_COUNT];
extern const char *const protection_names[PROTECT_COUNT];
extern const char *const priority_names[PRIORITY_COUNT];
extern const char *const unit_names[UNIT_COUNT];

/* A list's string, or NULL past its end. */
const char *settings_string(const struct settings *settings, struct string_list list, size_t index);

bool amount_is_set(struct amount amount);
uint64_t amount_bytes(struct amount amount, uint64_t whole_bytes);
