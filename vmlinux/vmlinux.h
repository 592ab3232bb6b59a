/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The kernel types that the BPF programs read, with only the fields they read. libbpf finds the
 * real offsets and enum values at load time. Layouts that differ between kernels are in
 * bpf/compat.bpf.h.
 */
#pragma once

#include <linux/bpf.h>
#include <linux/types.h>
#include <stdbool.h>

enum cgroup_subsys_id {
	cpuset_cgrp_id,
	memory_cgrp_id
};
enum node_stat_item {
	NR_SLAB_RECLAIMABLE_B,
	WORKINGSET_REFAULT_ANON,
	WORKINGSET_REFAULT_FILE
};
enum pageflags {
	PG_head
};
enum pid_type {
	PIDTYPE_PGID
};
enum zone_type {
	ZONE_MOVABLE,
	__MAX_NR_ZONES
};
enum zone_watermarks {
	WMARK_MIN,
	WMARK_HIGH
};

enum zone_stat_item {
	NR_FREE_PAGES,
	NR_ZONE_INACTIVE_ANON,
};

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

typedef struct {
	int counter;
} atomic_t;

typedef struct {
	__s64 counter;
} atomic_long_t;

typedef struct {
	__u32 val;
} kuid_t;

struct list_head {
	struct list_head *next;
	struct list_head *prev;
};

struct kernfs_iattrs {
	kuid_t ia_uid;
};

struct kernfs_node {
	const char *name;
	__u64 id;
	struct kernfs_iattrs *iattr;
};

struct cgroup_subsys_state {
	struct cgroup *cgroup;
	struct list_head sibling;
	struct list_head children;
	struct cgroup_subsys_state *parent;
};

struct cgroup {
	struct cgroup_subsys_state self;
	struct kernfs_node *kn;
	struct cgroup_subsys_state *subsys[1];
	struct cgroup_root *root;
};

struct cgroup_root {
	struct cgroup cgrp;
};

struct css_set {
	struct cgroup_subsys_state *subsys[1];
	struct cgroup *dfl_cgrp;
};

struct page_counter {
	atomic_long_t usage;
	unsigned long min;
	unsigned long low;
	unsigned long high;
	unsigned long max;
};

struct mem_cgroup_per_node {
	unsigned long lru_zone_size[1];
};

struct mem_cgroup {
	struct cgroup_subsys_state css;
	struct page_counter memory;
	struct page_counter swap; /* memory and swap together on cgroup v1 */
	bool oom_group;
	int oom_kill_disable;
	struct mem_cgroup_per_node *nodeinfo[1];
};

struct zone {
	unsigned long _watermark[1];
	unsigned long watermark_boost;
	long lowmem_reserve[1];
	struct pglist_data *zone_pgdat;
	atomic_long_t managed_pages;
	atomic_long_t vm_stat[1];
};

struct zoneref {
	struct zone *zone;
};

struct zonelist {
	struct zoneref _zonerefs[1];
};

struct pglist_data {
	struct zonelist node_zonelists[1];
	atomic_long_t vm_stat[1];
};

struct reclaim_state {
};

struct scan_control {
	struct mem_cgroup *target_mem_cgroup;
	unsigned int proactive : 1;
	__s8 order;
	unsigned int gfp_mask;
	struct reclaim_state reclaim_state;
};

struct inode {
	struct address_space *i_mapping;
	unsigned int i_nlink;
};

struct address_space {
	struct inode *host;
	atomic_t i_mmap_writable;
	unsigned long nrpages;
};

struct mm_struct {
	atomic_long_t pgtables_bytes;
};

struct upid {
	int nr;
};

struct pid {
	unsigned int level;
	struct upid numbers[1];
};

struct cred {
	kuid_t uid;
};

struct task_io_accounting {
	__u64 read_bytes;
};

struct rlimit {
	unsigned long rlim_cur;
};

struct signal_struct {
	int nr_threads;
	struct list_head thread_head;
	unsigned int flags;
	struct pid *pids[1];
	unsigned long min_flt;
	unsigned long maj_flt;
	unsigned long long sum_sched_runtime;
	struct rlimit rlim[1];
	short oom_score_adj;
};

struct thread_info {
	unsigned long flags;
	__u32 cpu;
};

struct sched_entity {
	__u64 sum_exec_runtime;
};

struct kthread {
	void *data;
};

struct task_struct {
	struct thread_info thread_info;
	unsigned int flags;
	int on_rq;
	int nr_cpus_allowed;
	struct sched_entity se;
	struct mm_struct *mm;
	int exit_state;
	unsigned int in_iowait : 1;
	unsigned int in_memstall : 1;
	int pid;
	int tgid;
	struct task_struct *real_parent;
	struct list_head children;
	struct list_head sibling;
	struct task_struct *group_leader;
	struct pid *thread_pid;
	struct list_head thread_node;
	struct completion *vfork_done;
	void *worker_private;
	__u64 utime;
	__u64 start_time;
	unsigned long min_flt;
	unsigned long maj_flt;
	const struct cred *real_cred;
	char comm[16];
	struct signal_struct *signal;
	__u64 self_exec_id;
	struct reclaim_state *reclaim_state;
	struct task_io_accounting ioac;
	struct css_set *cgroups;
};

struct bpf_iter__task {
	struct task_struct *task;
};

#pragma clang attribute pop
