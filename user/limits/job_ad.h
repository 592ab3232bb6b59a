/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A job's user writes its ad, chooses its path and may serve its filesystem. So a child process
 * reads it, without root's rights, and is abandoned when its time is up.
 */
#pragma once

#include "host/host.h"
#include "limits/job_policy.h"

#define JOB_AD_TIME_LIMIT_NS (1500 * MILLISECOND_NS)

/* The ad that _CONDOR_JOB_AD names in the process's environment, if it does. */
void job_ad_of_process(const struct host *host, pid_t pid, struct job_policies *policies);

/*
 * In an HTCondor slot, the ad of the process's outermost ancestor there that has one: a pilot's
 * payload may have lost the variable, and must not be able to set a limit on its neighbours.
 */
void job_ad_of_job(const struct host *host, pid_t pid, struct job_policies *policies);

/* A file that the caller named, opened with the caller's rights. */
void job_ad_from_file(const char *path, struct job_policies *policies);
