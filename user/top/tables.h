/* SPDX-License-Identifier: BSD-2-Clause */
/* The lines that `status`, `top` and `explain` have in common. Each call ends its line. */
#pragma once

#include "live/live.h"
#include "top/canvas.h"

enum job_order {
	ORDER_KILL,
	ORDER_SIZE,
	ORDER_GROWTH,
	ORDER_FAULTS,
	ORDER_AGE,
	ORDER_COUNT
};

extern const char *const order_names[ORDER_COUNT];

/* One line, and another if anything is degraded. */
void draw_agent(struct canvas *canvas, const struct live *live);

void draw_domain_heading(struct canvas *canvas, size_t shown_count, size_t count);
void draw_domain(struct canvas *canvas, const struct live *live, const struct live_domain *domain);

/* Whose jobs follow, in what order, and what the agent would do at the limit. */
void draw_ranking_title(struct canvas *canvas, const struct live_domain *domain,
			const struct live_ranking *ranking, enum job_order order);
void draw_job_heading(struct canvas *canvas);
void draw_job(struct canvas *canvas, const struct live_ranking *ranking, const struct job *job);

void draw_event(struct canvas *canvas, const struct followed_event *followed, int max_lines);

/* "the machine" for "/". */
const char *domain_title(const struct live_domain *domain);

/* To three figures, without an exponent where that fits a column. */
const char *figure_string(char buffer[static 16], double value);
#define FIGURE_TEXT(value) figure_string((char[16]){ 0 }, value)
