// SPDX-License-Identifier: BSD-2-Clause
/* Files and folders, and what to say about the lines in them that cannot be read. */
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "report/calendar.h"
#include "report/lines.h"
#include "report/model.h"
#include "schema/objects.h"

#define NOTICES_PER_FILE 20

struct input {
	struct report *report;
	struct text *problem;
	bool is_kernel_log;
	const char *node;

	const char *path;
	uint64_t skipped_lines;
	struct kernel_log *kernel_log;
};

/* Line 0 stands for the whole file. */
static void notice(const struct input *input, uint64_t line, const char *what)
{
	char buffer[1400];
	struct text message = text_in(buffer, sizeof(buffer));

	text_add(&message, NAME_TEXT(input->path));
	if (line)
		text_addf(&message, ":%" PRIu64, line);
	text_addf(&message, ": %s", what);
	if (input->report->options.notice)
		input->report->options.notice(buffer);
}

static void skip_line(struct input *input, const struct line *line, const char *why)
{
	char what[160];

	input->report->skipped_lines++;
	if (++input->skipped_lines > NOTICES_PER_FILE)
		return;
	snprintf(what, sizeof(what), "skipped: %s", why);
	notice(input, line->number, what);
}

static const char *likely_mistake(const char *text)
{
	if (strstr(text, "invoked oom-killer") || strstr(text, "Killed process"))
		return "a kernel message; give this file with --kernel-log";
	if (!strcmp(text, "[") || !strncmp(text, "[{", 2))
		return "a JSON list; make it one record a line with jq -c '.[]'";
	if (!strcmp(text, "{"))
		return "indented JSON; make it one record a line with jq -c .";
	return NULL;
}

static int take_record(struct input *input, const struct line *line)
{
	int error = report_add_record(input->report, line->text, line->length);

	if (error == -ENOTSUP) {
		text_addf(input->problem,
			  "line %" PRIu64
			  " is in log version %s, and this oomward reads version %d; "
			  "use a newer one",
			  line->number, NAME_TEXT(input->report->version), LOG_VERSION);
		return error;
	}
	if (error)
		skip_line(input, line, likely_mistake(line->text) ?: input->report->rejection);
	return 0;
}

static int take_line(void *context, const struct line *line)
{
	struct input *input = context;

	if (line->damage) {
		skip_line(input, line, line->damage);
		return 0;
	}
	if (!input->is_kernel_log)
		return take_record(input, line);
	input->report->kernel_lines++;
	kernel_log_feed(input->kernel_log, line->text, line->length);
	return 0;
}

static void take_kill(void *context, const struct kernel_kill *found)
{
	const struct input *input = context;
	struct report *report = input->report;
	struct names *names = &report->names;
	struct logged_kill logged = {
		.kill = { .at.domain = names_add(names, found->domain),
			  .victim = { found->pid, names_add(names, found->comm),
				      names_add(names, found->cgroup) },
			  .forced = found->forced,
			  .file = (uint32_t)report->files,
			  .constraint = found->constraint,
			  .sequence = (uint32_t)report->logged_kills.count,
			  .oom_id = report->files << 32 | found->event,
			  .limit_bytes = found->limit_bytes,
			  .size_bytes = found->resident_bytes,
			  .total_vm_bytes = found->total_vm_bytes },
		.time = found->time,
		.host = names_add(names, input->node ?: found->host),
		.boot_id = names_add(names, found->boot_id),
		.file_name = names_add(names, input->path),
		.boot_number = found->boot_number,
	};

	ARRAY_ADD(report->logged_kills, logged);
}

/* A date without a year lies near the agents' logs, or else shortly before the file was written. */
static uint64_t latest_plausible_ns(const struct report *report, const struct stat *status)
{
	time_t written = S_ISREG(status->st_mode) ? status->st_mtime : 0;

	if (report->records)
		return report->last_record_ns + 90 * DAY_NS;
	return (uint64_t)(written > 1 ? written : time(NULL)) * SECOND_NS + DAY_NS;
}

static int read_kernel_log(struct input *input, int fd, const struct stat *status)
{
	uint64_t latest_ns = latest_plausible_ns(input->report, status);
	int error;

	input->kernel_log = kernel_log_new(latest_ns, take_kill, input);
	error = lines_read(fd, take_line, input, input->problem);
	if (kernel_log_finish(input->kernel_log))
		notice(input, 0,
		       "it mentions killed processes, but in no line that is the kernel's own; "
		       "give the output of dmesg or journalctl -k");
	return error;
}

/* Records that two different files share are told apart later, one by one. */
static bool seen_before(struct report *report, const struct stat *status, bool is_kernel_log)
{
	uint64_t key[3] = { status->st_dev, status->st_ino, is_kernel_log };
	size_t count = names_count(&report->files_seen);

	return S_ISREG(status->st_mode) &&
	       names_add_bytes(&report->files_seen, key, sizeof(key)) < count;
}

static int fail(struct input *input, int error)
{
	text_add(input->problem, strerror(error));
	return -error;
}

static void name_file(struct input *input, const char *path)
{
	input->path = path;
	*input->problem = text_in(input->problem->chars, input->problem->capacity);
	text_addf(input->problem, "%s: ", NAME_TEXT(path));
}

static int read_file(struct input *input, int fd)
{
	struct stat status;
	char what[64];
	int error;

	if (fd < 0 || fstat(fd, &status))
		return fail(input, errno);
	if (seen_before(input->report, &status, input->is_kernel_log))
		return close(fd);
	input->report->files++;
	input->skipped_lines = 0;
	if (input->is_kernel_log)
		error = read_kernel_log(input, fd, &status);
	else
		error = lines_read(fd, take_line, input, input->problem);
	if (input->skipped_lines > NOTICES_PER_FILE) {
		snprintf(what, sizeof(what), "%" PRIu64 " more lines skipped",
			 input->skipped_lines - NOTICES_PER_FILE);
		notice(input, 0, what);
	}
	return error;
}

static int order_entries(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

static int read_entry(struct input *input, FTS *tree, FTSENT *entry)
{
	bool was_named = entry->fts_level == FTS_ROOTLEVEL;

	name_file(input, entry->fts_path);
	if (!was_named && entry->fts_name[0] == '.')
		return fts_set(tree, entry, FTS_SKIP);
	switch (entry->fts_info) {
	case FTS_D:
	case FTS_DC:
	case FTS_DP:
		return 0;
	case FTS_DNR:
	case FTS_ERR:
	case FTS_NS:
		return fail(input, entry->fts_errno);
	default:
		/* A pipe or a device is read when it is asked for, never because it lies there. */
		if (!was_named && entry->fts_info != FTS_F)
			return 0;
		return read_file(input, open(entry->fts_path, O_RDONLY | O_CLOEXEC));
	}
}

static int read_path(struct input *input, const char *path)
{
	char *roots[] = { (char *)path, NULL };
	int error = 0;
	FTS *tree;

	if (!strcmp(path, "-")) {
		name_file(input, "standard input");
		return read_file(input, dup(STDIN_FILENO));
	}
	name_file(input, path);
	tree = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, order_entries);
	if (!tree)
		return fail(input, errno);
	for (FTSENT *entry; !error && (entry = fts_read(tree));)
		error = read_entry(input, tree, entry);
	fts_close(tree);
	return error;
}

int report_read_log(struct report *report, const char *path, struct text *problem)
{
	return read_path(&(struct input){ .report = report, .problem = problem }, path);
}

int report_read_kernel_log(struct report *report, const char *path, const char *node,
			   struct text *problem)
{
	struct input input = { report, problem, .is_kernel_log = true, .node = node };

	return read_path(&input, path);
}

bool report_found_only_damage(const struct report *report)
{
	return report->skipped_lines && !report->records && !report->kernel_lines;
}
