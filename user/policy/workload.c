// SPDX-License-Identifier: BSD-2-Clause
#include "policy/workload.h"

#include <string.h>

#include "base/json.h"

#define CONTAINER_ID_LENGTH 64
#define SHORT_ID_LENGTH 12
#define SHORT_POD_LENGTH 8
#define SLUID_LENGTH 14
#define PAUSE_OOM_SCORE_ADJ (-998)
#define INFRA_MAX_BYTES (2 * MIB)
#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdef"

struct span {
	const char *start;
	size_t length;
};

/* What a path has shown so far, from the root down. Of two of a kind, the inner one stays. */
struct lineage {
	struct span name, parent, grandparent;
	enum workload_kind kind;      /* of `name` */
	enum workload_kind innermost; /* of the last component that had one */
	struct span job, step, slot, pod, container, unit;
	const char *runtime;
	bool in_slurm_task;
};

static const char *const kind_names[WORKLOAD_COUNT] = {
	[WORKLOAD_SLURM_JOB] = "slurm_job",
	[WORKLOAD_SLURM_STEP] = "slurm_step",
	[WORKLOAD_CONDOR_SLOT] = "condor_slot",
	[WORKLOAD_POD] = "pod",
	[WORKLOAD_CONTAINER] = "container",
	[WORKLOAD_SERVICE] = "service",
	[WORKLOAD_SCOPE] = "scope",
};

static bool is(struct span span, const char *string)
{
	return span.length == strlen(string) && !memcmp(span.start, string, span.length);
}

/* These three return what is left, or an empty span if `span` does not fit. */
static struct span after(struct span span, const char *prefix)
{
	size_t length = strlen(prefix);

	if (span.length <= length || memcmp(span.start, prefix, length) != 0)
		return (struct span){ 0 };
	return (struct span){ span.start + length, span.length - length };
}

static struct span before(struct span span, const char *suffix)
{
	size_t length = strlen(suffix);

	if (span.length <= length || memcmp(span.start + span.length - length, suffix, length) != 0)
		return (struct span){ 0 };
	return (struct span){ span.start, span.length - length };
}

static struct span after_last(struct span span, const char *infix)
{
	size_t length = strlen(infix);

	for (size_t end = span.length; end >= length; end--)
		if (span.start[end - length] == *infix &&
		    !memcmp(span.start + end - length, infix, length))
			return (struct span){ span.start + end, span.length - end };
	return (struct span){ 0 };
}

static struct span less_suffix(struct span span, const char *suffix)
{
	struct span stem = before(span, suffix);

	return stem.length ? stem : span;
}

static bool is_made_of(struct span span, const char *alphabet)
{
	return span.length && strspn(span.start, alphabet) >= span.length;
}

static bool is_container_id(struct span span)
{
	return span.length == CONTAINER_ID_LENGTH && is_made_of(span, HEX_DIGITS);
}

static bool take(struct span *field, struct span value)
{
	if (value.length)
		*field = value;
	return value.length;
}

static bool take_slurm_job(struct lineage *at)
{
	struct span number = after(at->name, "job_");
	bool in_v2 = is(at->parent, "slurmstepd.scope") ||
		     before(at->parent, "_slurmstepd.scope").length;
	bool in_v1 = is_made_of(after(at->parent, "uid_"), DIGITS) &&
		     (is(at->grandparent, "slurm") || after(at->grandparent, "slurm_").length);

	if (!in_v1 && !in_v2)
		return false;
	if (is_made_of(number, DIGITS))
		return take(&at->job, number);
	return at->name.length == SLUID_LENGTH &&
	       is_made_of(after(at->name, "s"), DIGITS "ABCDEFGHJKMNPQRSTVWXYZ") &&
	       take(&at->job, at->name);
}

static bool take_slurm_step(struct lineage *at)
{
	if (at->kind == WORKLOAD_SLURM_JOB)
		return take(&at->step, after(at->name, "step_"));
	return at->kind == WORKLOAD_SLURM_STEP && is(at->name, "user") && !is(at->parent, "user");
}

/* The name is the execute directory with its slashes replaced, and then the slot's. */
static bool take_condor_slot(struct lineage *at)
{
	struct span stem = less_suffix(less_suffix(at->name, ".slice"), ".scope");
	struct span number;

	if (!after(stem, "_").length && !after(stem, "condor_").length)
		return false;
	number = after_last(stem, "_slot");
	if (number.length && strchr(DIGITS, *number.start))
		return take(&at->slot, (struct span){ number.start - strlen("slot"),
						      number.length + strlen("slot") });
	if (is(at->parent, "htcondor"))
		return take(&at->slot, stem);
	return at->kind == WORKLOAD_CONDOR_SLOT && before(at->parent, ".slice").length &&
	       before(at->name, ".scope").length;
}

static bool take_pod(struct lineage *at)
{
	struct span slice = before(at->name, ".slice"), id = after_last(slice, "-libpod_pod_");

	if (is(at->parent, "libpod_parent"))
		id = at->name;
	if (is_container_id(id)) {
		at->runtime = "podman";
		return take(&at->pod, id);
	}
	if (after_last(slice, "kubepods").length)
		id = after_last(slice, "-pod");
	else if (is(at->parent, "kubepods") || is(at->grandparent, "kubepods"))
		id = after(at->name, "pod");
	return is_made_of(id, HEX_DIGITS "-_") && take(&at->pod, id);
}

static bool take_container(struct lineage *at)
{
	static const struct {
		const char *prefix, *runtime;
	} runtimes[] = {
		{ "cri-containerd-", "containerd" },
		{ "nerdctl-", "containerd" },
		{ "crio-", "cri-o" },
		{ "docker-", "docker" },
		{ "libpod-", "podman" },
	};
	struct span stem = less_suffix(at->name, ".scope");

	if (at->kind == WORKLOAD_CONTAINER && is(at->name, "container"))
		return !is(at->parent, "container");
	if (take(&at->container, after(at->name, "lxc.payload."))) {
		at->runtime = "lxc";
		return true;
	}
	if (is_container_id(at->name)) {
		at->runtime = is(at->parent, "docker") ? "docker" : NULL;
		return take(&at->container, at->name);
	}
	for (size_t i = 0; stem.length > CONTAINER_ID_LENGTH && i < COUNT_OF(runtimes); i++) {
		if (is_container_id(after(stem, runtimes[i].prefix))) {
			at->runtime = runtimes[i].runtime;
			return take(&at->container, after(stem, runtimes[i].prefix));
		}
	}
	return false;
}

/* While this runs, `at->kind` is still the parent's. */
static enum workload_kind take_name(struct lineage *at)
{
	if (take_slurm_job(at))
		return WORKLOAD_SLURM_JOB;
	if (take_slurm_step(at))
		return WORKLOAD_SLURM_STEP;
	if (take_condor_slot(at))
		return WORKLOAD_CONDOR_SLOT;
	if (take_pod(at))
		return WORKLOAD_POD;
	if (take_container(at))
		return WORKLOAD_CONTAINER;
	if (before(at->name, ".service").length)
		return WORKLOAD_SERVICE;
	return before(at->name, ".scope").length ? WORKLOAD_SCOPE : WORKLOAD_NONE;
}

static struct lineage lineage_of(const char *cgroup)
{
	struct lineage at = { 0 };

	while (*(cgroup += strspn(cgroup, "/"))) {
		at.grandparent = at.parent;
		at.parent = at.name;
		at.name = (struct span){ cgroup, strcspn(cgroup, "/") };
		cgroup += at.name.length;
		at.kind = take_name(&at);
		if (at.step.length && (is(at.name, "user") || after(at.name, "task_").length))
			at.in_slurm_task = true;
		if (!at.kind)
			continue;
		at.innermost = at.kind;
		/* The unit around a batch system or a runtime says nothing about the job. */
		at.unit = at.kind >= WORKLOAD_SERVICE ? at.name : (struct span){ 0 };
	}
	return at;
}

enum workload_kind workload_kind(const char *cgroup)
{
	return lineage_of(cgroup).kind;
}

/* Names as the kernel cuts them. */
static bool is_node_daemon(const char *comm)
{
	static const char *const names[] = {
		"slurmd",          "slurmstepd",      "slurmctld",
		"condor_master",   "condor_startd",   "condor_starter",
		"condor_procd",    "condor_shared_p", "condor_schedd",
		"condor_collecto", "condor_negotiat", "kubelet",
		"containerd",      "containerd-shim", "crio",
		"conmon",          "conmonrs",        "dockerd",
		"cri-dockerd",     "k3s-server",      "k3s-agent",
	};

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (*comm == *names[i] && !strcmp(comm, names[i]))
			return true;
	return false;
}

/* Several of these do not run as root, but only root can put a process in their cgroups. */
static bool is_systemd_daemon(const char *comm, const char *cgroup)
{
	static const struct {
		const char *comm, *cgroup;
	} daemons[] = {
		{ "systemd-journal", "/system.slice/systemd-journald.service" },
		{ "systemd-logind", "/system.slice/systemd-logind.service" },
		{ "systemd-udevd", "/system.slice/systemd-udevd.service" },
		{ "systemd-udevd", "/system.slice/systemd-udevd.service/udev" },
		{ "systemd-oomd", "/system.slice/systemd-oomd.service" },
		{ "dbus-daemon", "/system.slice/dbus.service" },
		{ "dbus-broker", "/system.slice/dbus-broker.service" },
		{ "dbus-broker-lau", "/system.slice/dbus-broker.service" },
	};

	for (size_t i = 0; i < COUNT_OF(daemons); i++)
		if (*comm == *daemons[i].comm && !strcmp(comm, daemons[i].comm) &&
		    !strcmp(cgroup, daemons[i].cgroup))
			return true;
	return false;
}

/* The process that holds a pod's namespaces open. */
static bool is_pod_infra(const struct supervisor_clues *clues)
{
	bool fits;

	/* No container of a pod starts below -997, and going lower takes CAP_SYS_RESOURCE. */
	if (!strcmp(clues->comm, "pause"))
		fits = clues->oom_score_adj <= PAUSE_OOM_SCORE_ADJ;
	else
		fits = !strcmp(clues->comm, "catatonit") && clues->is_namespace_init &&
		       clues->footprint_bytes && clues->footprint_bytes <= INFRA_MAX_BYTES;
	return fits && lineage_of(clues->cgroup).pod.length;
}

bool workload_is_supervisor(const struct supervisor_clues *clues)
{
	bool is_sleep = !strcmp(clues->comm, "sleep");
	struct lineage at;

	if (is_pod_infra(clues))
		return true;
	if (!clues->in_host_pid_namespace)
		return false;
	if (is_systemd_daemon(clues->comm, clues->cgroup))
		return true;
	if (clues->uid || (!is_sleep && !is_node_daemon(clues->comm)))
		return false;
	at = lineage_of(clues->cgroup);
	if (at.container.length || at.slot.length)
		return false;
	if (is_sleep)
		return is(at.step, "extern");
	return !at.job.length || (!at.in_slurm_task && !strcmp(clues->comm, "slurmstepd"));
}

#define SPAN_TEXT(span, most) span_string((char[256]){ 0 }, most, span)

static const char *span_string(char buffer[static 256], size_t most, struct span span)
{
	if (span.length)
		memcpy(buffer, span.start, min_u64(span.length, min_u64(most, 255)));
	return buffer;
}

static void describe_span(struct text *text, const char *key, struct span span)
{
	char buffer[256] = { 0 };

	if (!*span_string(buffer, SIZE_MAX, span))
		return;
	/* systemd reserves the dash, so the kubelet spells a pod's UID with underscores. */
	for (char *dash = buffer; !strcmp(key, "pod") && (dash = strchr(dash, '_'));)
		*dash = '-';
	json_add_string(text, key, buffer);
}

void workload_describe(struct text *text, const char *key, const char *cgroup)
{
	struct lineage at = lineage_of(cgroup);

	if (!at.innermost)
		return;
	json_begin_object(text, key);
	json_add_string(text, "kind", kind_names[at.innermost]);
	describe_span(text, "job", at.job);
	describe_span(text, "step", at.step);
	describe_span(text, "slot", at.slot);
	describe_span(text, "pod", at.pod);
	describe_span(text, "container", at.container);
	if (at.runtime)
		json_add_string(text, "runtime", at.runtime);
	describe_span(text, "unit", at.unit);
	json_end_object(text);
}

static void label_span(struct text *text, size_t start, const char *title, struct span span,
		       size_t most)
{
	if (!span.length)
		return;
	text_addf(text, "%s%s", text->length > start ? " " : "", title);
	text_add_name(text, SPAN_TEXT(span, most));
}

void workload_add_label(struct text *text, const char *cgroup)
{
	struct lineage at = lineage_of(cgroup);
	struct span slot = at.slot;
	size_t start = text->length;

	if (slot.length)
		slot.length = min_u64(slot.length, strcspn(slot.start, "@"));
	label_span(text, start, "Slurm job ", at.job, SIZE_MAX);
	label_span(text, start, "step ", at.step, SIZE_MAX);
	label_span(text, start, "HTCondor ", slot, SIZE_MAX);
	label_span(text, start, "pod ", at.pod, SHORT_POD_LENGTH);
	label_span(text, start, "container ", at.container,
		   is_container_id(at.container) ? SHORT_ID_LENGTH : SIZE_MAX);
	label_span(text, start, "", at.unit, SIZE_MAX);
}

const char *workload_label(char *buffer, size_t capacity, const char *cgroup)
{
	struct text text = text_in(buffer, capacity);

	workload_add_label(&text, cgroup);
	return buffer;
}
