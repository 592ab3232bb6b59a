// SPDX-License-Identifier: BSD-2-Clause
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/capability.h>

#include "cli/command.h"
#include "loader/loader.h"
#include "loader/privileges.h"
#include "loader/requirements.h"
#include "schema/names.h"
#include "settings/cgroup_path.h"

static bool check_requirements(void)
{
	bool are_met = true;

	for (size_t i = 0; i < requirement_count; i++) {
		bool is_met = requirements[i].is_met();

		printf("%-9s %s\n", is_met ? "ok" : "missing",
		       is_met ? requirements[i].name : requirements[i].remedy);
		are_met &= is_met;
	}
	return are_met;
}

static bool try_loading(struct load_options *load)
{
	char buffer[512];
	struct text problem = text_in(buffer, sizeof(buffer));
	struct oomward_bpf *programs = loader_load(load, &problem);

	if (!programs) {
		printf("%-9s %s\n", "missing", buffer);
		return false;
	}
	printf("%-9s the programs load and attach, on cgroup v%d; their maps take %s\n", "ok",
	       cgroup_is_v1() ? 1 : 2, SIZE_TEXT(loader_map_bytes(programs)));
	loader_unload(programs);
	return true;
}

static uint32_t lacking_privileges(void)
{
	return (privileges_include(CAP_SYS_NICE) ? 0 : 1U << DEGRADED_REALTIME) |
	       (privileges_include(CAP_IPC_LOCK) ? 0 : 1U << DEGRADED_MLOCK) |
	       (privileges_include(CAP_SYS_RESOURCE) ? 0 : 1U << DEGRADED_OOM_EXEMPTION);
}

static int examine(bool is_verbose)
{
	struct load_options load = { .degraded = requirements_degraded() | lacking_privileges(),
				     .is_trial = true,
				     .is_verbose = is_verbose };

	if (!check_requirements() || !try_loading(&load)) {
		puts("oomward cannot run here.");
		return EXIT_FAILURE;
	}
	for (int bit = 0; bit <= DEGRADED_OOM_EXEMPTION; bit++) {
		if (load.degraded & 1U << bit)
			printf("%-9s %s: %s\n", "degraded", degradation_names[bit],
			       degradation_explanations[bit]);
		else
			printf("%-9s %s\n", "ok", degradation_names[bit]);
	}
	puts(load.degraded ? "oomward can run here, degraded." : "oomward can run here.");
	return EXIT_SUCCESS;
}

static int run(int argc, char **argv)
{
	static const struct option options[] = { { "verbose", no_argument, NULL, 'v' }, { 0 } };
	bool is_verbose = false;

	for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
		if (option != 'v')
			return command_bad_option();
		is_verbose = true;
	}
	return optind < argc ? command_misused("it takes no argument") : examine(is_verbose);
}

COMMAND(.name = "doctor", .summary = "Check that this machine can run the agent",
	.help = "Usage: oomward doctor [--verbose]\n"
		"Loads the BPF programs for a moment, holding and killing nothing, and lists what is\n"
		"missing or degraded. Exits with 1 if the agent could not run.\n\n"
		"  --verbose  show libbpf's and the verifier's messages\n",
	.run = run);
