/* SPDX-License-Identifier: BSD-2-Clause */
/* A journal lasts as long as its process, so a story is told in a child and judged afterwards. */
#pragma once

#include <yajl/yajl_tree.h>

#include <oomward/recorder.h>

#include "log/journal.h"
#include "log_folder.h"
#include "unit.h"

#define STORY_SLOT "/system.slice/slurmstepd.scope/job_42"

/* The scratch folder gets the files log, recorder and stderr. */
int story_set_up(void **state);
int story_tear_down(void **state);
#define JOURNAL_TEST(name) cmocka_unit_test_setup_teardown(name, story_set_up, story_tear_down)

extern struct settings story_settings;
void story_set(const char *key, const char *value);

extern struct job story_leaker, story_service;
struct record story_decision(void);

pid_t story_start(void (*story)(void));
void story_tell(void (*story)(void)); /* and waits for its end */
struct oomward_status story_status(void);

/* Adds every line of `text`, each of which must be a whole object, to these. */
extern yajl_val story_lines[];
extern size_t story_line_count;
void story_parse(char *text);
void story_forget(void);

yajl_val story_member(yajl_val object, const char *key);
long long story_number(yajl_val object, const char *key);

/* The lines of `event`, or the sum of their member `weight`. */
long long story_count(const char *event, const char *weight);
