// SPDX-License-Identifier: BSD-2-Clause
/*
 * Only the "Killed process" line is always there. The report before it is rate-limited, so what
 * it says is used once, and only for a kill that it fits.
 */
#include "kernel_log/kernel_log.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "kernel_log/json_entry.h"
#include "kernel_log/prefix.h"
#include "report/names.h"

/* A report on a slow serial console can take this long; the kills of a group follow closely. */
#define REPORT_MAX_NS (120 * SECOND_NS)
#define GROUP_GAP_NS (2 * SECOND_NS)

#define LONGEST_COMM 16
#define ENTRY_BYTES (16 * KIB)
#define NO_LIMIT_KIB (1ULL << 50)

enum scope {
	SCOPE_UNKNOWN,
	SCOPE_MACHINE,
	SCOPE_MEMCG,
};

/* What the lines before a kill have said. */
struct preamble {
	struct kernel_time time;
	enum scope scope;
	const char *constraint;
	name_id domain, cgroup;
	uint32_t pid;
	bool forced;
	uint64_t limit_bytes;
};

/* One syslog can interleave many. */
struct host {
	struct preamble preamble;
	struct kernel_kill held; /* the latest kill, which the next line may say more about */
	bool is_holding;
	bool in_group;
	bool may_start_group;
	const char *group;
	uint32_t boot_number;
	uint64_t last_uptime_ns;
};

struct kernel_log {
	void (*found)(void *context, const struct kernel_kill *kill);
	void *context;
	uint64_t latest_ns;
	struct names strings;
	struct names host_names; /* numbered as `hosts` */
	ARRAY(struct host) hosts;
	uint32_t events;
	bool mentions_kills;
	struct text entry; /* so far, of an object that is written over several lines */
	char entry_chars[ENTRY_BYTES];
};

struct kernel_log *kernel_log_new(uint64_t latest_ns,
				  void (*found)(void *context, const struct kernel_kill *kill),
				  void *context)
{
	struct kernel_log *log = memory_zeroed(1, sizeof(*log));

	*log = (struct kernel_log){ .found = found, .context = context, .latest_ns = latest_ns };
	log->entry = text_in(log->entry_chars, sizeof(log->entry_chars));
	ARRAY_ADD(log->hosts, (struct host){ 0 });
	return log;
}

static const char *after(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) ? NULL : text + strlen(start);
}

static const char *past(const char *text, const char *marker)
{
	const char *found = strstr(text, marker);

	return found ? found + strlen(marker) : NULL;
}

static const char *last_of(const char *text, const char *marker)
{
	const char *last = NULL;

	for (; (text = strstr(text, marker)); text++)
		last = text;
	return last;
}

static uint64_t kibibytes_past(const char *text, const char *marker)
{
	uint64_t kib = strtoull(past(text, marker) ?: "", NULL, 10);

	return kib < NO_LIMIT_KIB ? kib * KIB : 0;
}

static name_id keep(struct kernel_log *log, const char *start, const char *end)
{
	return names_add_bytes(&log->strings, start, min_u64((size_t)(end - start), 4096));
}

static const char *keep_text(struct kernel_log *log, const char *start, const char *end)
{
	return names_text(&log->strings, keep(log, start, end ?: strchr(start, '\0')));
}

/* Lines without a time are never far apart. */
static bool far_apart(const struct kernel_time *before, const struct kernel_time *now,
		      uint64_t gap_ns)
{
	if (before->uptime_ns && now->uptime_ns)
		return max_u64(before->uptime_ns, now->uptime_ns) -
			       min_u64(before->uptime_ns, now->uptime_ns) >
		       gap_ns;
	return before->time_ns && minus_u64(now->time_ns, before->time_ns) > gap_ns;
}

static void release(struct kernel_log *log, struct host *host)
{
	if (host->is_holding)
		log->found(log->context, &host->held);
	host->is_holding = false;
}

static void begin_report(struct host *host, const struct kernel_line *line)
{
	host->preamble = (struct preamble){ .time = line->time };
	host->in_group = host->may_start_group = false;
}

/* A line of a report whose opening line may have been cut off or filtered out. */
static struct preamble *continue_report(struct host *host, const struct kernel_line *line)
{
	if (far_apart(&host->preamble.time, &line->time, REPORT_MAX_NS))
		begin_report(host, line);
	host->preamble.time = line->time;
	host->in_group = host->may_start_group = false;
	return &host->preamble;
}

static const char *constraint_from(const char *text)
{
	if (after(text, "MEMCG"))
		return "memcg";
	if (after(text, "CPUSET"))
		return "cpuset";
	return after(text, "MEMORY_POLICY") ? "memory_policy" : "none";
}

/* A path counts only if the field after it is there too, since pagers cut lines. */
static void read_summary(struct kernel_log *log, struct preamble *preamble, const char *text)
{
	const char *domain = past(text, ",oom_memcg=");
	const char *cgroup = strstr(domain ?: text, ",task_memcg=");
	const char *task = cgroup ? strstr(cgroup, ",task=") : NULL;
	const char *pid = last_of(text, ",pid=");

	preamble->constraint = constraint_from(text);
	preamble->scope = after(text, "MEMCG") ? SCOPE_MEMCG : SCOPE_MACHINE;
	if (domain && cgroup)
		preamble->domain = keep(log, domain, cgroup);
	if (task)
		preamble->cgroup = keep(log, past(cgroup, "="), task);
	if (pid && strstr(pid, ",uid="))
		preamble->pid = (uint32_t)strtoul(past(pid, "="), NULL, 10);
}

static void read_old_summary(struct kernel_log *log, struct preamble *preamble, const char *text)
{
	const char *middle = strstr(text, " killed as a result of limit of ");

	preamble->scope = SCOPE_MEMCG;
	preamble->cgroup = keep(log, text, middle);
	preamble->domain = keep(log, past(middle, "limit of "), strchr(text, '\0'));
}

/* Old kernels go on to the children; the first is the one that ran out. */
static void read_statistics(struct kernel_log *log, struct preamble *preamble, const char *text)
{
	const char *end = strstr(text, ": cache:") ?: strrchr(text, ':');

	preamble->scope = SCOPE_MEMCG;
	if (end && !preamble->domain)
		preamble->domain = keep(log, text, end);
}

/* "PID (COMM) total-vm:...", where COMM can hold anything, and the line may be cut anywhere. */
static bool read_victim(struct kernel_log *log, const char *text, struct kernel_kill *kill)
{
	char *rest;
	unsigned long pid = strtoul(text, &rest, 10);
	const char *comm = past(rest, " (");
	const char *end;

	if (!comm || !pid || pid > UINT32_MAX)
		return false;
	/* Nothing after the name holds a bracket. */
	end = strrchr(comm, ')') ?: strchr(comm, '\0');
	kill->pid = (uint32_t)pid;
	kill->comm = keep_text(log, comm, end);
	kill->total_vm_bytes = kibibytes_past(end, "total-vm:");
	kill->resident_bytes = kibibytes_past(end, "anon-rss:") + kibibytes_past(end, "file-rss:") +
			       kibibytes_past(end, "shmem-rss:");
	return true;
}

static void start_event(struct kernel_log *log, struct host *host, enum scope scope,
			struct kernel_kill *kill)
{
	struct preamble said = host->preamble;

	if (far_apart(&said.time, &kill->time, REPORT_MAX_NS) ||
	    (said.pid && said.pid != kill->pid) || (scope && said.scope && scope != said.scope))
		said = (struct preamble){ 0 };
	scope = scope ?: said.scope;
	kill->event = ++log->events;
	kill->domain = scope == SCOPE_MEMCG ? names_text(&log->strings, said.domain) : "/";
	kill->cgroup = names_text(&log->strings, said.cgroup);
	kill->constraint = said.constraint ?: scope == SCOPE_MEMCG ? "memcg" : "none";
	kill->forced = said.forced;
	kill->limit_bytes = said.limit_bytes;
	host->in_group = false;
}

static void read_kill(struct kernel_log *log, struct host *host, const struct kernel_line *line,
		      const char *text, enum scope scope)
{
	struct kernel_kill kill = host->held;

	if (!read_victim(log, text, &kill))
		return;
	release(log, host);
	kill.time = line->time;
	kill.host = keep_text(log, line->host, NULL);
	kill.boot_id = keep_text(log, line->boot_id, NULL);
	kill.boot_number = host->boot_number;
	if (host->in_group && !far_apart(&host->held.time, &line->time, GROUP_GAP_NS) &&
	    (scope == SCOPE_MEMCG) == !strcmp(kill.constraint, "memcg"))
		kill.cgroup = host->group;
	else
		start_event(log, host, scope, &kill);
	host->preamble = (struct preamble){ 0 };
	host->held = kill;
	host->is_holding = host->may_start_group = true;
}

/* The kill just before this line was the kernel's choice, and its whole group follows. */
static void read_group(struct kernel_log *log, struct host *host, const char *text)
{
	if (!host->may_start_group)
		return;
	if (host->in_group) { /* so that was no member of the previous group after all */
		host->held.cgroup = "";
		if (!strcmp(host->held.constraint, "memcg"))
			host->held.domain = "";
		host->held.limit_bytes = 0;
		host->held.event = ++log->events;
	}
	host->group = keep_text(log, text, strstr(text, " are going to be killed"));
	if (!*host->held.cgroup)
		host->held.cgroup = host->group;
	host->in_group = true;
	host->may_start_group = false;
}

/* What follows "Out of memory: " and its relatives, or NULL. */
static const char *strip_cause(const char *message, enum scope *scope)
{
	const char *rest = after(message, "Memory cgroup out of memory");

	*scope = rest ? SCOPE_MEMCG : SCOPE_MACHINE;
	rest = rest ?: after(message, "Out of memory") ?: after(message, "Out of Memory");
	if (!rest)
		return NULL;
	return after(rest, ": ") ?: after(rest, " (oom_kill_allocating_task): ");
}

static void read_message(struct kernel_log *log, struct host *host, const struct kernel_line *line)
{
	const char *message = line->message;
	const char *invoked = strstr(message, "invoked oom-killer: ");
	enum scope scope;
	const char *cause = strip_cause(message, &scope);
	const char *rest;

	if ((rest = after(cause ?: message, "Killed process "))) {
		read_kill(log, host, line, rest, cause ? scope : SCOPE_UNKNOWN);
	} else if (cause && after(cause, "Kill process ")) {
		/* Before Linux 5.1. A child may die instead, so this pid is not the answer. */
		if (host->preamble.scope && host->preamble.scope != scope)
			begin_report(host, line);
		continue_report(host, line)->scope = scope;
	} else if (invoked && invoked - message <= LONGEST_COMM) {
		begin_report(host, line);
		host->preamble.forced = strstr(invoked, "order=-1,");
	} else if ((rest = after(message, "oom-kill:constraint=CONSTRAINT_"))) {
		read_summary(log, continue_report(host, line), rest);
	} else if ((rest = after(message, "Task in ")) &&
		   strstr(rest, " killed as a result of limit of ")) {
		read_old_summary(log, continue_report(host, line), rest);
	} else if ((rest = after(message, "Tasks in /"))) {
		read_group(log, host, rest - 1);
	} else if ((rest = after(message, "Memory cgroup stats for "))) {
		read_statistics(log, continue_report(host, line), rest);
	} else if (after(message, "memory: usage ")) {
		continue_report(host, line)->limit_bytes = kibibytes_past(message, ", limit ");
	} else if (after(message, "Out of memory and no killable") ||
		   after(message, "OOM victim ")) {
		begin_report(host, line);
	}
}

/* Most lines of a syslog have nothing to do with us, and their prefixes are dear to read. */
static bool may_matter(const char *line, size_t length)
{
	static const char *const marks[] = { "ill",           "emory",         "Tasks in /",
					     "OOM victim",    "\"MESSAGE\":[", "\"MESSAGE\" : [",
					     "\"MESSAGE\": [" };

	for (size_t i = 0; i < COUNT_OF(marks); i++)
		if (memmem(line, length, marks[i], strlen(marks[i])))
			return true;
	return false;
}

static struct host *find_host(struct kernel_log *log, const struct kernel_line *line)
{
	name_id number = names_add(&log->host_names, line->host);
	uint64_t uptime_ns = line->time.uptime_ns;
	struct host *host;

	if (number == log->hosts.count)
		ARRAY_ADD(log->hosts, (struct host){ 0 });
	host = &log->hosts.items[number];
	if (uptime_ns && uptime_ns + SECOND_NS < host->last_uptime_ns) {
		host->boot_number++;
		begin_report(host, line);
	}
	host->last_uptime_ns = uptime_ns ?: host->last_uptime_ns;
	return host;
}

static void read_entry(struct kernel_log *log, char *text, size_t length)
{
	struct kernel_line line;

	if (!may_matter(text, length))
		return;
	log->mentions_kills = log->mentions_kills || strstr(text, "Killed process ");
	if (*text == '{' ? json_entry_read(text, &line) : prefix_strip(text, log->latest_ns, &line))
		read_message(log, find_host(log, &line), &line);
}

/* `journalctl -o json-pretty` and `dmesg --json` put a member, or a byte of one, on each line. */
void kernel_log_feed(struct kernel_log *log, char *text, size_t length)
{
	bool opens = !strcmp(text, "{") || !strcmp(text, "},{");

	if (log->entry.length) {
		if (*text == '"' || strspn(text, "0123456789],") == length) {
			text_add(&log->entry, text);
			return;
		}
		text_add(&log->entry, "}");
		read_entry(log, log->entry.chars, log->entry.length);
		log->entry = text_in(log->entry_chars, sizeof(log->entry_chars));
	}
	if (opens)
		text_add(&log->entry, "{");
	else
		read_entry(log, text, length);
}

bool kernel_log_finish(struct kernel_log *log)
{
	bool only_quoted = log->mentions_kills && !log->events;

	for (size_t i = 0; i < log->hosts.count; i++)
		release(log, &log->hosts.items[i]);
	names_free(&log->strings);
	names_free(&log->host_names);
	free(log->hosts.items);
	free(log);
	return only_quoted;
}
