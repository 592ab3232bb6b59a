/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the BPF programs and user space share. Both sides always come from one build. */
#pragma once

#include <oomward/growth.h>

/* Raise it with any change here: a command may meet the pins of an agent started before it. */
#define ABI_VERSION 1

#define MACHINE_ID 1 /* domains go by cgroup id, and this is the root's */
#define UNLIMITED_BYTES (~0ULL)
#define NOTABLE_BYTES MIB /* smaller processes are left out of a quick survey */
#define AGENT_MAX_THREADS 6

/* One process in the `tasks` map. */
struct task_entry {
	char comm[16];
	__u32 pid;
	__u32 faults_per_s;
	__u64 start_ns; /* CLOCK_MONOTONIC */
	__u64 rss_bytes;
	__u64 min_faults;
	__u64 maj_faults;
	struct growth growth;

	__u64 private_bytes; /* anonymous memory, swap and page tables */
	__u64 anon_bytes;    /* resident or swapped */
	__u64 swap_bytes;
	__u64 shmem_bytes;   /* tmpfs and shared memory that it filled and that still exists */
	__u64 shmem_mapping; /* the last such file */
	__u64 cpu_ns;
	__u64 read_bytes;
	__u64 read_ns;          /* when it last read from a disk */
	__u64 faulted_in_ns;    /* when it last took a major fault */
	__u64 counted_ns;       /* when the faults were summed */
	__u32 user_time;        /* its low bits; they only tell whether it has moved */
	__u32 user_jiffy;       /* when it last did */
	__u64 exit_progress_ns; /* when it was last seen dying and not asleep */
	__u64 reported_bytes;   /* its size at the last MESSAGE_LARGE_PROCESS */

	/* Set from fork to exec, while it shares pages with its parent. */
	__u64 inherited_bytes;
	__u64 parent_faults_at_fork;
	__u32 fork_parent;

	__u32 is_being_measured;
	__u64 task;
	__u32 swept_steps;     /* its level at the last sweep, which other looks leave alone */
	__u16 desk_indices[2]; /* where it last stood in each snapshot */
	__u8 is_notable;
	__u8 has_moved; /* since the last sweep */
	__u8 is_stalled;
	__u8 is_runnable;
	__u32 living_tid;
};

/* How full a domain is. */
struct gauge {
	__u64 limit_bytes; /* where the kernel kills; UNLIMITED_BYTES without one */
	__u64 high_bytes;  /* memory.high */
	__u64 usage_bytes;
	__u64 room_bytes;
	__u64 cache_bytes; /* page cache */
	__u64 anon_bytes;  /* with tmpfs and locked pages */
	__u64 swap_bytes;
	__u64 slab_bytes;                /* reclaimable; known for the machine only */
	__u64 high_watermark_room_bytes; /* for the machine: room by the kernel's last try */
	__u32 may_swap;                  /* some is in use, and more is allowed */
	__u32 is_machine;
};

enum message_kind {
	MESSAGE_WALL, /* a task is being held */
	MESSAGE_KERNEL_KILL,
	MESSAGE_NOTICE,        /* a domain has moved, or is reclaiming */
	MESSAGE_SWEEP,         /* processes have changed since the last sweep */
	MESSAGE_LARGE_PROCESS, /* past controls.process_limit_bytes */
	MESSAGE_HOLD_ENDED,
};

/* A cgroup. The address may be stale, or 0, so it counts only where the id agrees. */
struct cgroup_handle {
	__u64 id;
	__u64 address;
};

struct message {
	__u32 kind;
	__u32 pid;
	__u64 mono_ns;
	struct cgroup_handle domain;
	union {
		struct {
			__u32 is_last_rounds; /* the kernel is giving up, whatever seems left */
			__u32 waited_us;      /* since the task first met the wall */
		} wall;
		struct {
			__u32 cpu_count; /* that the task may run on */
		} notice;
		struct {
			__u64 held_ns;
		} hold;
		struct {
			struct cgroup_handle cgroup;
			__u64 oom_id;
			__u64 size_bytes;
			__u64 start_ns;
			char comm[16];
			__u32 uid;
			__s32 oom_score_adj;
			__u32 is_group_kill;
		} kill;
	};
};

/* The programs' globals, mapped by the agent. */
struct controls {
	__u32 abi_version;
	__u32 agent_pid;
	__u64 agent_threads[AGENT_MAX_THREADS]; /* those that a hold must make way for */
	__u64 process_limit_bytes;              /* no process has a limit of its own below this */
	__u64 unanswered_since_ns; /* the agent clears it whenever it looks at a wall */
	__u64 node_data;           /* any pg_data_t; its zone list names every zone */
	__u64 machine_slack_bytes; /* how far per-CPU counts may be from the truth */
	__u32 has_charge_hook;
	__u32 has_shmem_hooks;
	__u32 swap_has_room;
	__u32 is_sweep_due;
	__u32 notable_overflowed;
	__u32 tasks_overflowed;
	__u32 degraded; /* enum degradation, as bits */
	__u32 ring_bytes;
	__u32 settings_bytes;
	__u32 padding;

	__s64 task_count;
	__u64 holds;
	__u64 held_ns;
	__u64 hold_timeouts;
	__u64 lost_messages;
};

#define SNAPSHOT_MAX_PROCESSES 384
#define SNAPSHOT_MAX_CGROUPS 384
#define SNAPSHOT_NAME_BYTES 16384
#define CGROUP_NAME_BYTES 256
#define NO_INDEX 0xffff

enum process_flag {
	PROCESS_DYING = 1 << 0,   /* freed_bytes is then what is still to come */
	PROCESS_STUCK = 1 << 1,   /* dying, and asleep for more than a second */
	PROCESS_STALLED = 1 << 2, /* waiting for pages that it had before */
	PROCESS_SWAPPED = 1 << 3,
	PROCESS_IN_PID_NAMESPACE = 1 << 4,
	PROCESS_NAMESPACE_INIT = 1 << 5,
	PROCESS_RUNNABLE = 1 << 6,
};

struct process_facts {
	char comm[16];
	__u32 pid;
	__u32 uid;
	__u32 process_group;
	__u32 living_tid; /* /proc/PID says little once the main thread has exited */
	__u32 exec_count;
	__u32 faults_per_s;
	__s16 oom_score_adj;
	__u16 flags;
	__u16 children;
	__u16 parent_index; /* NO_INDEX outside the survey's scope */
	__u16 cgroup_index;
	__u16 padding[3];
	__u64 start_ns;
	__u64 cpu_ns;
	__u64 read_bytes;
	__u64 freed_bytes;
	__u64 shared_bytes; /* freed only with its parent or its children */
	__u64 kernel_size_bytes;
	__u64 rss_limit_bytes;
	__u64 gained_bytes;
	__u64 grew_ns;
	__u64 pace_ns;
};

struct cgroup_facts {
	struct cgroup_handle handle;
	__u64 usage_bytes;
	__u64 reserved_bytes; /* the larger of memory.min and memory.low */
	__u32 owner_uid;
	__u32 attribute_stamp; /* 0 without user attributes; mostly changes with them */
	__u16 parent_index;
	__u16 name_offset;
	__u8 kills_as_group;
	__u8 is_full;
	__u8 padding[2];
};

/* A domain and its processes, with their ancestors in it and their cgroups up to the root. */
struct snapshot {
	__u64 mono_ns;
	struct gauge gauge;
	__u64 refault_bytes; /* evicted and read back, on the whole machine since boot */
	__u32 domain_index;
	__u32 process_count;
	__u32 cgroup_count;
	__u32 name_bytes;
	__u32 overflowed;
	__u32 holds_caller; /* the process that asked is itself in the domain */
	struct process_facts processes[SNAPSHOT_MAX_PROCESSES];
	struct cgroup_facts cgroups[SNAPSHOT_MAX_CGROUPS];
	char names[SNAPSHOT_NAME_BYTES + CGROUP_NAME_BYTES];
};

enum operation {
	OPERATION_OPEN,   /* put the domain in an emptied snapshot */
	OPERATION_GAUGE,  /* the same, and measure it */
	OPERATION_SURVEY, /* add processes to an open snapshot */
	OPERATION_ANSWER, /* tell the hooks what to do about the domain */
	OPERATION_FORGET_ANSWERS,
	OPERATION_NOTICE_ALL, /* of what is not moving, too; returns 1 if the ring had no room for
				 all */
	OPERATION_SWEEP,    /* measure the processes that no hook would; returns how many changed */
	OPERATION_IDENTIFY, /* 0 if `pid` still is the process born at `start_ns` */
	OPERATION_ENLIST,   /* add the calling thread to controls.agent_threads */
};

struct request {
	__u32 operation;
	__u32 pid; /* a survey takes this process whatever its size */
	__u64 start_ns;
	struct cgroup_handle domain;

	/* A survey takes processes from floor up to, but not including, ceiling. */
	__u64 within; /* the address of a cgroup, or 0 for everywhere */
	__u64 floor_bytes;
	__u64 ceiling_bytes;
	__u32 is_thorough; /* every process, measured afresh, not just the notable ones */
	__u32 skips_dying;
	__u32 tree_root;     /* if set: only this process and its descendants */
	__u32 process_group; /* if set: only its members */

	__u64 stand_aside_until_ns;
	__u64 next_alarm_ns; /* if set, memory is on its way; holds make way for `pid` */
	__u64 awaits_grace_period;
	__u64 quiet_until_ns;
	__u64 declared_bytes;
};

/* The `request` program works on the agent's desk when the agent runs it, else on the other. */
enum desk_owner {
	DESK_AGENT,
	DESK_COMMAND,
	DESK_COUNT
};

#define DESK_CGROUP_SLOTS 1024

struct desk {
	struct request request;
	__u32 changed_count; /* by the operation in progress */
	__u32 padding;
	__u16 cgroup_slots[DESK_CGROUP_SLOTS]; /* open addressing by id: index + 1 */
	struct snapshot snapshot;
};
