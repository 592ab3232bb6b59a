// SPDX-License-Identifier: BSD-2-Clause
#include "agent/reload.h"

#include "action/hooks.h"
#include "agent/matcher.h"
#include "agent/sweep.h"
#include "agent/tell.h"
#include "log/journal.h"

/* Each fills half of the ring. */
#define MAX_NOTICE_PASSES 256

static bool is_wanted_again;
static int notice_passes_left;

/* The matcher may still be reading the last ones. */
int reload_read_settings(void)
{
	static struct settings both[2];
	struct settings *spare = agent.settings == &both[0] ? &both[1] : &both[0];
	int error = kernel_read_settings(&agent.kernel, spare);

	if (!error)
		agent.settings = spare;
	return error;
}

void reload_apply(void)
{
	agent.kernel.controls->process_limit_bytes =
		declared_least_process_bytes(agent.settings, declared_context_now().machine_bytes);
	matcher_forget();
	FOR_EACH_DOMAIN(domain) {
		domain->stand_aside_until_ns = domain->job_limit_asked_ns = 0;
		domain->forecast = (struct forecast){ 0 };
	}
	kernel_request(&agent.kernel, &(struct request){ .operation = OPERATION_FORGET_ANSWERS });
	notice_passes_left = MAX_NOTICE_PASSES;
	sweep_soon();
}

bool reload_notice_more(void)
{
	if (!notice_passes_left)
		return false;
	notice_passes_left--;
	if (!kernel_request(&agent.kernel, &(struct request){ .operation = OPERATION_NOTICE_ALL }))
		notice_passes_left = 0;
	return true;
}

void reload_begin(void)
{
	/* logrotate is served at once, whatever the file now says. */
	journal_reopen(agent.settings);
	is_wanted_again = !errand_reload();
}

void reload_finish(const struct errand_result *result)
{
	if (result->has_failed || reload_read_settings()) {
		tell_news(EVENT_RELOAD,
			  *result->output ? result->output : "the oomward command did not run");
	} else {
		journal_reopen(agent.settings);
		hooks_start(agent.settings);
		reload_apply();
		tell_news(EVENT_RELOAD, NULL);
	}
	if (is_wanted_again)
		reload_begin();
}
