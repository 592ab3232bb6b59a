/* SPDX-License-Identifier: BSD-2-Clause */
/* Every load that the scenarios put on a guest. docs/testing.md lists the loads and options. */
#pragma once

#include "base/base.h"

#define PAGE_BYTES (4 * KIB)
#define HUGE_PAGE_BYTES (2 * MIB)
#define FOREVER UINT64_MAX

/* The command line's NAME=VALUE words. Sizes are in MiB and may have a fraction. */
struct options {
	const char *cgroup;   /* join this folder first */
	const char *name;     /* comm */
	const char *as;       /* how memory is held */
	const char *fill;     /* "random" does not compress */
	const char *path;     /* the file or folder that the load works on */
	const char *progress; /* a file that always holds the load's latest figures */
	const char *stuck;    /* a second thread writes to this file */
	const char *then;     /* when a leak is complete: "exit" */
	const char *on_term;  /* "ignore", or the milliseconds it takes to exit cleanly */
	const char *on_usr1;  /* "drop" gives everything back and stops growing */
	double mib;
	double head; /* taken flat out before a leak keeps to its rate */
	double rate; /* MiB/s; 0 is flat out */
	double threads;
	double count;
	double groups;
	double ms;
	double adj;
	double uid;
	double seed;
	double headless; /* the main thread exits */
	double gated;    /* after "ready", wait for SIGUSR2 */
};

extern struct options options;

/* process.c */
_Noreturn void die(const char *what);
void file_write(const char *path, const char *string);
void process_join(const char *cgroup);
void process_set_up(void);
void process_ready(void);
_Noreturn void process_rest(void);
pid_t process_fork(void);
void thread_spawn(void (*function)(void));
void progress_set(uint64_t first, uint64_t second);
void sleep_until(uint64_t mono_ns);
void sleep_ms(double ms);
uint64_t random_next(void);

/* memory.c */
uint64_t bytes_of(double mib);
char *memory_map(uint64_t bytes, int flags);
void memory_touch(char *start, uint64_t bytes);
void memory_set_up(void);
void memory_take(uint64_t bytes);
void memory_drop(void);

/* leak.c */
void leak_with(void (*take)(uint64_t bytes), uint64_t total_bytes);
void load_flat(void);
void load_leak(void);
void load_churn(void);
void load_thrash(void);
void load_reserve(void);
void load_fragment(void);
void load_robson(void);

/* family.c */
void load_spawn(void);
void load_share(void);
void load_cow(void);
void load_zombie(void);
void load_server(void);

/* files.c */
void load_stream(void);
void load_seek(void);
void load_reread(void);
void load_scan(void);
void load_dentries(void);

/* measure.c */
void load_tick(void);
void load_cross(void);
void load_faults(void);
void load_forks(void);
void load_reads(void);
