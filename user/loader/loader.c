// SPDX-License-Identifier: BSD-2-Clause
#include "loader/loader.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include <oomward/abi.h>

/* NOLINTNEXTLINE(readability-redundant-declaration): or the analyzer takes it to free nothing */
void bpf_object__destroy_skeleton(struct bpf_object_skeleton *s);

#include <oomward.skel.h>

#include "host/file.h"
#include "loader/requirements.h"
#include "log/record.h"
#include "policy/declared.h"
#include "settings/cgroup_path.h"
#include "snapshot/kernel.h"

#define RING_BYTES (16 * KIB)
#define MEMORY_PER_TASK_BYTES (128 * KIB) /* about the least that a process can cost */
/* Each CPU keeps up to 128 free entries of an LRU map to itself. */
#define LRU_ENTRIES_PER_CPU 256

static uint32_t clamped(uint64_t value, uint64_t least, uint64_t most)
{
	return (uint32_t)max_u64(min_u64(value, most), least);
}

/* The file lists ranges, such as "0-3,8". */
static uint32_t count_nodes(void)
{
	char list[256];
	ssize_t end =
		file_read_at(AT_FDCWD, "/sys/devices/system/node/possible", list, sizeof(list));

	if (end <= 0)
		return 1;
	while (end && list[end - 1] != '-' && list[end - 1] != ',')
		end--;
	return (uint32_t)strtoul(list + end, NULL, 10) + 1;
}

static void size_to_machine(struct oomward_bpf *programs)
{
	uint64_t machine_bytes = declared_context_now().machine_bytes;
	uint64_t page_bytes = (uint64_t)getpagesize();
	uint32_t tasks = clamped(machine_bytes / MEMORY_PER_TASK_BYTES, 1024, 131072);
	uint32_t lru_entries = LRU_ENTRIES_PER_CPU * ((uint32_t)libbpf_num_possible_cpus() + 1);
	struct controls *controls = &programs->bss->controls;

	controls->ring_bytes = (uint32_t)max_u64(RING_BYTES, page_bytes);
	controls->machine_slack_bytes = min_u64(
		MIB + (uint64_t)sysconf(_SC_NPROCESSORS_ONLN) * MIB / 2, machine_bytes / 128);
	programs->rodata->page_bytes = page_bytes;
	programs->rodata->node_count = count_nodes();
	programs->rodata->small_task_capacity = tasks - tasks / 8;
	bpf_map__set_max_entries(programs->maps.tasks, tasks);
	bpf_map__set_max_entries(programs->maps.notable, clamped(tasks / 8, 512, 8192));
	bpf_map__set_max_entries(programs->maps.domains, clamped(tasks / 4, lru_entries, 16384));
	bpf_map__set_max_entries(programs->maps.struggles, lru_entries);
	bpf_map__set_max_entries(programs->maps.shmem_owners, lru_entries);
	bpf_map__set_max_entries(programs->maps.alarms, controls->ring_bytes);
	bpf_map__set_max_entries(programs->maps.notices, controls->ring_bytes);
	bpf_map__set_value_size(programs->maps.settings, sizeof(struct settings));
}

static bool is_fentry(const struct bpf_program *program)
{
	return bpf_program__expected_attach_type(program) == BPF_TRACE_FENTRY;
}

/* A section is named "kind/hook". */
static const char *hook_of(const struct bpf_program *program)
{
	const char *section = bpf_program__section_name(program);

	return section + strcspn(section, "/") + 1;
}

static struct oomward_bpf *load(const struct load_options *options)
{
	/* Or libbpf looks for absent types in the modules too, which takes CAP_SYS_ADMIN. */
	LIBBPF_OPTS(bpf_object_open_opts, kernel_only, .btf_custom_path = KERNEL_BTF_PATH);
	struct oomward_bpf *programs = oomward_bpf__open_opts(&kernel_only);
	bool wants_fentry = !(options->degraded & 1U << DEGRADED_FENTRY);
	struct bpf_program *program;
	int error;

	if (!programs)
		return NULL;
	size_to_machine(programs);
	programs->rodata->is_cgroup_v1 = cgroup_is_v1();
	programs->rodata->uses_psi = !(options->degraded & 1U << DEGRADED_PSI);
	programs->rodata->may_hold =
		!options->is_trial && !(options->degraded & 1U << DEGRADED_HOLD);
	programs->bss->controls.abi_version = ABI_VERSION;
	programs->bss->controls.settings_bytes = sizeof(struct settings);
	programs->bss->controls.agent_pid = (uint32_t)getpid();
	programs->bss->controls.process_limit_bytes = UNLIMITED_BYTES;
	/* Nobody is held until the agent is there to answer. */
	programs->bss->controls.unanswered_since_ns = 1;
	/* A compiler may have inlined any function that is not a tracepoint. */
	bpf_object__for_each_program(program, programs->obj)
		if (is_fentry(program))
			bpf_program__set_autoload(
				program, wants_fentry && !bpf_program__set_attach_target(
								 program, 0, hook_of(program)));
	error = oomward_bpf__load(programs);
	if (!error)
		return programs;
	oomward_bpf__destroy(programs);
	errno = -error;
	return NULL;
}

static bool is_optional(const struct bpf_program *program, uint32_t degraded)
{
	return is_fentry(program) ||
	       (degraded & 1U << DEGRADED_MEMCG && strstr(hook_of(program), "memcg"));
}

static int attach(struct oomward_bpf *programs, uint32_t degraded, struct text *problem)
{
	for (int i = 0; i < programs->skeleton->prog_cnt; i++) {
		const struct bpf_prog_skeleton *part = &programs->skeleton->progs[i];
		const struct bpf_program *program = *part->prog;

		if (!bpf_program__autoload(program) || program == programs->progs.request)
			continue;
		*part->link = bpf_program__attach(program);
		if (!*part->link && !is_optional(program, degraded)) {
			text_addf(problem,
				  "cannot attach to the hook %s: %m; it needs a kernel with "
				  "CONFIG_BPF_EVENTS=y and CONFIG_MEMCG=y",
				  hook_of(program));
			return -ENOENT;
		}
	}
	programs->bss->controls.has_charge_hook = programs->links.on_charge != NULL;
	programs->bss->controls.has_shmem_hooks =
		programs->links.on_shmem_added && programs->links.on_shmem_removed;
	return 0;
}

/* The iterator prints nothing, and the kernel pauses it after every million tasks. */
static int track_existing(struct oomward_bpf *programs, struct text *problem)
{
	CLOSE_ON_RETURN int iterator =
		bpf_iter_create(bpf_link__fd(programs->links.track_existing));
	ssize_t length;
	char nothing;

	do
		length = read(iterator, &nothing, 1);
	while (length < 0 && errno == EAGAIN);
	bpf_link__destroy(programs->links.track_existing);
	programs->links.track_existing = NULL;
	if (length || !programs->bss->controls.node_data) {
		text_add(problem, "cannot list the running processes and find kswapd among them");
		return -EIO;
	}
	return 0;
}

static int print_all(enum libbpf_print_level level, const char *format, va_list arguments)
	__attribute__((format(printf, 2, 0)));

static int print_all(enum libbpf_print_level level, const char *format, va_list arguments)
{
	return level == LIBBPF_DEBUG ? 0 : vfprintf(stderr, format, arguments);
}

struct oomward_bpf *loader_load(struct load_options *options, struct text *problem)
{
	struct oomward_bpf *programs;

	libbpf_set_print(options->is_verbose ? print_all : NULL);
	programs = load(options);
	if (!programs && !(options->degraded & 1U << DEGRADED_FENTRY)) {
		options->degraded |= 1U << DEGRADED_FENTRY;
		programs = load(options);
	}
	if (!programs) {
		text_addf(problem,
			  "the kernel refused the BPF programs: %m; they need Linux 6.1 or "
			  "later, and 'oomward doctor --verbose' shows the cause");
		return NULL;
	}
	if (attach(programs, options->degraded, problem) || track_existing(programs, problem)) {
		loader_unload(programs);
		return NULL;
	}
	if (!programs->bss->controls.has_charge_hook)
		options->degraded |= 1U << DEGRADED_FENTRY;
	programs->bss->controls.degraded = options->degraded;
	return programs;
}

void loader_unload(struct oomward_bpf *programs)
{
	oomward_bpf__destroy(programs);
}

int loader_hand_over(struct oomward_bpf *programs, const struct settings *settings,
		     const char *pin_path, struct text *problem)
{
	const int fds[PIN_COUNT] = {
		[PIN_REQUEST] = bpf_program__fd(programs->progs.request),
		[PIN_DESKS] = bpf_map__fd(programs->maps.desks),
		[PIN_CONTROLS] = bpf_map__fd(programs->maps.bss),
		[PIN_SETTINGS] = bpf_map__fd(programs->maps.settings),
		[PIN_ALARMS] = bpf_map__fd(programs->maps.alarms),
		[PIN_NOTICES] = bpf_map__fd(programs->maps.notices),
		[PIN_TASKS] = bpf_map__fd(programs->maps.tasks),
		[PIN_DOMAINS] = bpf_map__fd(programs->maps.domains),
	};
	int error = kernel_write_settings(&(struct kernel){ .settings_fd = fds[PIN_SETTINGS] },
					  settings);
	char path[PATH_MAX];

	for (size_t pin = 0; !error && pin < PIN_COUNT; pin++)
		error = bpf_obj_pin(fds[pin], kernel_pin_path(path, pin_path, pin_names[pin]));
	if (!error && mkdir(kernel_pin_path(path, pin_path, PIN_TURNS), 0700))
		error = -errno;
	if (error) {
		text_addf(problem, "cannot pin the maps in %s: %s", NAME_TEXT(pin_path),
			  strerror(-error));
		return error;
	}
	for (int i = 0; i < programs->skeleton->prog_cnt; i++)
		if (*programs->skeleton->progs[i].link)
			fcntl(bpf_link__fd(*programs->skeleton->progs[i].link), F_SETFD, 0);
	return 0;
}

uint64_t loader_map_bytes(const struct oomward_bpf *programs)
{
	struct bpf_map *map;
	uint64_t bytes = 0;

	bpf_object__for_each_map(map, programs->obj)
	{
		char path[48], facts[512];

		snprintf(path, sizeof(path), "/proc/self/fdinfo/%d", bpf_map__fd(map));
		file_read_at(AT_FDCWD, path, facts, sizeof(facts));
		bytes += file_number(facts, "memlock:");
	}
	return bytes;
}
