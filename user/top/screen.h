/* SPDX-License-Identifier: BSD-2-Clause */
/* What `oomward top` shows and what its keys do, apart from any terminal. */
#pragma once

#include "top/tables.h"

enum action {
	ACTION_UP,
	ACTION_DOWN,
	ACTION_PAGE_UP,
	ACTION_PAGE_DOWN,
	ACTION_SWITCH,
	ACTION_OPEN,
	ACTION_BACK,
	ACTION_SORT,
};

/* Starts as zeros but for `live.pin_path` and `order`. */
struct screen {
	struct live live;
	char problem[LIVE_PROBLEM_BYTES]; /* why there is nothing to show */
	bool is_attached;
	bool is_interactive;

	enum job_order order;
	bool is_among_jobs;  /* which list the arrows move in */
	uint64_t chosen_id;  /* of a domain; 0 follows the fullest */
	uint32_t chosen_pid; /* 0 follows the first job */
	uint32_t explained_pid;
	int explanation_scroll;

	size_t domain_index;
	struct live_ranking ranking; /* of that domain alone, since surveys are what costs */
	const struct job *jobs[SNAPSHOT_MAX_PROCESSES];
	size_t job_count;
};

/* Reads the node again. Returns false, with `problem` set, if it cannot. */
bool screen_refresh(struct screen *screen);

void screen_act(struct screen *screen, enum action action);

/* Fits the canvas's rows; one that is not interactive gets every domain and job. */
void screen_draw(struct screen *screen, struct canvas *canvas);
