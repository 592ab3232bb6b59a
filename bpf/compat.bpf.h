/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * How kernel memory is read, and everything that differs between kernels or that BTF cannot say.
 * Kernel addresses travel as plain numbers, so that each global function is verified just once.
 */
#pragma once

#include "vmlinux.h"

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

typedef __u64 address_t;

/* The address is worked out first, or CO-RE would relocate the fields that it mentions too. */
#define READ_AT(pointer, reader, type, address, ...)                                               \
	({                                                                                         \
		struct type *pointer = (struct type *)(address);                                   \
		reader(pointer, __VA_ARGS__);                                                      \
	})
#define JOINED(name, number) name##number
#define UNIQUE(name, number) JOINED(name, number)

/*
 * Kernels change the width of integers (on_rq is a byte in 7.2), and BPF_CORE_READ would go on
 * reading ours, neighbours and all. This reads any integer or bit field at its real width.
 */
#define INTEGER(pointer, field)                                                                    \
	((typeof(+(pointer)->field))BPF_CORE_READ_BITFIELD_PROBED(pointer, field))
#define INTEGER_BEHIND(pointer, link, field)                                                       \
	({                                                                                         \
		typeof((pointer)->link) linked_ = BPF_CORE_READ(pointer, link);                    \
		INTEGER(linked_, field);                                                           \
	})
#define THIRD(first, second, third, ...) third

/* READ(type, address, [pointer field,] integer field) */
#define READ(type, address, ...)                                                                   \
	READ_AT(UNIQUE(at_, __COUNTER__), THIRD(__VA_ARGS__, INTEGER_BEHIND, INTEGER), type,       \
		address, __VA_ARGS__)
#define READ_ADDRESS(...) ((address_t)READ_AT(UNIQUE(at_, __COUNTER__), BPF_CORE_READ, __VA_ARGS__))
#define OFFSET(type, field) ((__u64)bpf_core_field_offset(struct type, field))
#define ENUM(type, name) bpf_core_enum_value(enum type, name)
#define HAS(type, field) bpf_core_field_exists(struct type, field)

static __always_inline __u64 read_word(address_t address)
{
	__u64 word = 0;

	bpf_probe_read_kernel(&word, sizeof(word), (const void *)address);
	return word;
}

/* An element of an array of longs or pointers, whose length and indices vary. */
#define READ_ELEMENT(type, address, field, index)                                                  \
	read_word((address) + OFFSET(type, field) + (index) * sizeof(long))

/* Counts kept partly per CPU can read below zero. */
static __always_inline __u64 not_negative(__u64 count)
{
	return (__s64)count < 0 ? 0 : count;
}

/* Macros in the kernel, so not in BTF; the same in 6.1, 6.12 and 7.2. */
#define PF_EXITING 0x4
#define PF_FORKNOEXEC 0x40
#define PF_KSWAPD 0x20000
#define PF_KTHREAD 0x200000
#define SIGNAL_GROUP_EXIT 0x4
#define SIGKILL 9
#define RLIMIT_RSS 5 /* MIPS alone numbers it otherwise */
#define SEND_SIG_PRIV 1
#define GFP_RETRY_MAYFAIL 0x4000
#define GFP_NORETRY 0x10000
#define COSTLY_ORDER 3
#define SWAP_CLUSTER_PAGES 32
#define CHARGE_BATCH_PAGES 64
#define MAX_GENERATIONS 4
#define MAX_ZONES 6

enum {
	MM_FILE,
	MM_ANON,
	MM_SWAP,
	MM_SHMEM
};
enum {
	INACTIVE_ANON,
	ACTIVE_ANON,
	INACTIVE_FILE,
	ACTIVE_FILE,
	UNEVICTABLE,
	LRU_COUNT
};

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

/* 6.2 turned the RSS counters from atomics into per-CPU counters. */
struct mm_rss_stat {
	atomic_long_t count[4];
};

struct mm_struct___atomic {
	struct mm_rss_stat rss_stat;
};

struct percpu_counter {
	__s64 count;
};

struct mm_struct___percpu {
	struct percpu_counter rss_stat[4];
};

/* MGLRU keeps its own counts. 6.3 renamed the structure; a kernel may have neither. */
struct lru_gen_struct {
	long nr_pages[1];
};

struct lru_gen_folio {
	long nr_pages[1];
};

/* Some kernels' BTF flattens an array of arrays and some does not; CO-RE tells the two apart. */
struct lru_gen_folio___nested {
	long nr_pages[1][1][1];
};

struct mem_cgroup_per_node___nested {
	unsigned long lru_zone_size[1][1];
};

struct lruvec___generations {
	struct lru_gen_folio lrugen;
};

struct mem_cgroup_per_node___generations {
	struct lruvec___generations lruvec;
};

/* 6.6 moved a large folio's order into the flags of its second page. */
struct folio___order {
	unsigned long _flags_1;
	unsigned char _folio_order;
};

/* 7.x gathered the count and size of user attributes into one structure. */
struct kernfs_iattrs___counted {
	atomic_t nr_user_xattrs;
	atomic_t user_xattr_size;
};

struct simple_xattr_limits {
	atomic_t nr_xattrs;
	atomic_t xattr_size;
};

struct kernfs_iattrs___limits {
	struct simple_xattr_limits xattr_limits;
};

#pragma clang attribute pop

static __always_inline __u64 mm_pages(address_t mm, __u64 counter)
{
	if (bpf_core_type_exists(struct mm_rss_stat))
		return not_negative(read_word(mm + OFFSET(mm_struct___atomic, rss_stat) +
					      counter * sizeof(long)));
	return not_negative(read_word(mm + OFFSET(mm_struct___percpu, rss_stat) +
				      counter * bpf_core_type_size(struct percpu_counter) +
				      OFFSET(percpu_counter, count)));
}

/* The address of nr_pages[generation][anon, file][zone], or 0 without MGLRU. */
static __always_inline address_t generation_counts(address_t memcg_node)
{
	address_t generations;

	if (!HAS(lruvec___generations, lrugen))
		return 0;
	generations = memcg_node + OFFSET(mem_cgroup_per_node___generations, lruvec.lrugen);
	if (bpf_core_type_exists(struct lru_gen_struct))
		return generations + bpf_core_field_offset(struct lru_gen_struct, nr_pages);
	if (HAS(lru_gen_folio, nr_pages))
		return generations + OFFSET(lru_gen_folio, nr_pages);
	return generations + OFFSET(lru_gen_folio___nested, nr_pages);
}

/* The address of lru_zone_size[zone][list]. */
static __always_inline address_t list_counts(address_t memcg_node)
{
	if (HAS(mem_cgroup_per_node, lru_zone_size))
		return memcg_node + OFFSET(mem_cgroup_per_node, lru_zone_size);
	return memcg_node + OFFSET(mem_cgroup_per_node___nested, lru_zone_size);
}

static __always_inline __u64 folio_pages(address_t folio)
{
	if (!(read_word(folio) >> ENUM(pageflags, PG_head) & 1))
		return 1;
	if (HAS(folio___order, _folio_order))
		return 1ULL << (READ(folio___order, folio, _folio_order) & 0x1f);
	if (HAS(folio___order, _flags_1))
		return 1ULL << (READ(folio___order, folio, _flags_1) & 0x1f);
	return 1;
}

static __always_inline __u32 user_attribute_stamp(address_t attributes)
{
	if (!attributes)
		return 0;
	if (HAS(kernfs_iattrs___counted, nr_user_xattrs))
		return (__u32)(READ(kernfs_iattrs___counted, attributes, user_xattr_size.counter)
				       << 8 |
			       READ(kernfs_iattrs___counted, attributes, nr_user_xattrs.counter));
	if (HAS(kernfs_iattrs___limits, xattr_limits))
		return (__u32)(READ(kernfs_iattrs___limits, attributes,
				    xattr_limits.xattr_size.counter)
				       << 8 |
			       READ(kernfs_iattrs___limits, attributes,
				    xattr_limits.nr_xattrs.counter));
	return 1;
}

/* Fields that a kernel's configuration can leave out. */
static __always_inline bool task_in_memory_stall(address_t task)
{
	return HAS(task_struct, in_memstall) && READ(task_struct, task, in_memstall);
}

static __always_inline __u64 task_read_bytes(address_t task)
{
	return HAS(task_io_accounting, read_bytes) ? READ(task_struct, task, ioac.read_bytes) : 0;
}

static __always_inline bool memcg_never_kills(address_t memcg)
{
	return HAS(mem_cgroup, oom_kill_disable) && READ(mem_cgroup, memcg, oom_kill_disable);
}

/*
 * The reclaim tracepoints changed their arguments in 7.x, and before it did not name the cgroup.
 * In every version they fire while the task points into the request itself.
 */
static __always_inline address_t reclaim_request(address_t task)
{
	address_t state = READ_ADDRESS(task_struct, task, reclaim_state);

	return state ? state - OFFSET(scan_control, reclaim_state) : 0;
}

/* mark_victim passes a pid before 6.9 and the task since, with backports either way. */
static __always_inline bool mark_names_task(__u64 argument, address_t task)
{
	return argument == task || argument == (__u64)READ(task_struct, task, pid);
}
