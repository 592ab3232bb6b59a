// SPDX-License-Identifier: BSD-2-Clause
/* The real server on a loopback port, over a fake machine and a recording that the test writes. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fake_host.h"
#include "log/record.h"
#include "log_folder.h"
#include "recorder/lane.h"
#include "recorder/recording.h"
#include "serve/address.h"
#include "serve/server.h"
#include "unit.h"

#define GET(path) ask("GET " path, "Host: localhost:9477")
#define SERVER_TEST(name) cmocka_unit_test_setup_teardown(name, start, stop)

static struct follower follower;
static struct recording recording;
static struct server server;
static union address address;
static char recording_path[256], answer[4 * MIB];

static struct text *scratch(void)
{
	static char buffer[1024];
	static struct text text;

	text = text_in(buffer, sizeof(buffer));
	return &text;
}

static int start(void **state)
{
	static const char *const patterns[] = { "node7", "*.example.org", NULL };

	fake_host_make(state);
	log_folder_make();
	snprintf(recording_path, sizeof(recording_path), "%s", log_folder_path("recorder"));
	memset(&follower, 0, sizeof(follower));
	follower.path = recording_path;
	server = (struct server){ .host = *state,
				  .follower = &follower,
				  .host_patterns = patterns,
				  .max_cgroups = 100,
				  .has_page = true };
	return address_parse("0", &address, scratch())
		       ?: server_start(&server, address_listen(&address));
}

static int stop(void **state)
{
	server_stop(&server);
	follower_close(&follower);
	log_folder_remove();
	return fake_host_remove(state);
}

/* Fills `answer`, and returns its status. */
static long ask(const char *request, const char *headers)
{
	CLOSE_ON_RETURN int fd = socket(AF_INET, SOCK_STREAM, 0);
	size_t length = 0;
	ssize_t got;

	assert_int_equal(connect(fd, &address.any, sizeof(address)), 0);
	dprintf(fd, "%s HTTP/1.1\r\n%s\r\nConnection: close\r\n\r\n", request, headers);
	while ((got = recv(fd, answer + length, sizeof(answer) - 1 - length, MSG_DONTWAIT))) {
		assert_true(got > 0 || errno == EAGAIN);
		length += got > 0 ? (size_t)got : 0;
		assert_int_equal(server_run_once(&server, 1), 0);
	}
	answer[length] = '\0';
	return strtol(answer + strlen("HTTP/1.1"), NULL, 10);
}

static void assert_answer_has(const char *part)
{
	if (!strstr(answer, part))
		fail_msg("no %s in %.4000s", part, answer);
}

static void agent_start(void)
{
	assert_int_equal(recording_open(&recording, recording_path, 64 * KIB, "boot", scratch()),
			 0);
	snprintf(recording.header->agent.node, sizeof(recording.header->agent.node), "node7");
}

static void agent_sample(const char *path, const char *comm, pid_t pid)
{
	struct oomward_domain domain = { .limit_bytes = 4096, .job_count = 1 };
	struct oomward_job job = { .pid = (uint32_t)pid, .freed_bytes = MIB };
	const struct iovec parts[] = {
		{ &domain, sizeof(domain) },
		{ &job, sizeof(job) },
		{ (char *)path, strlen(path) + 1 },
	};
	struct frame frame = { .kind = OOMWARD_SAMPLE, .mono_ns = clock_mono_ns() };

	frame.real_ns = (uint64_t)time(NULL) * SECOND_NS;
	snprintf(job.comm, sizeof(job.comm), "%s", comm);
	assert_true(lane_append(recording.header, OOMWARD_LANE_SAMPLES, frame, parts, 3));
}

static void limit_cgroup(const char *name, const char *usage)
{
	struct text *path = scratch();

	text_addf(path, "cgroups/%s/memory.max", name);
	fake_write(path->chars, "4096\n");
	path = scratch();
	text_addf(path, "cgroups/%s/memory.current", name);
	fake_write(path->chars, usage);
}

static void addresses_default_to_loopback(void **state)
{
	static const char *const examples[][2] = {
		{ "80", "127.0.0.1:80" },  { "LocalHost", "127.0.0.1:9477" },
		{ ":80", "0.0.0.0:80" },   { "10.0.0.1", "10.0.0.1:9477" },
		{ "[::1]", "[::1]:9477" }, { "[::]:1", "[::]:1" },
	};
	static const char *const mistakes[] = {
		"", "65536", "::1", "[::1", "node7:80", "1.2.3.4:x"
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(examples); i++) {
		struct text *text = scratch();

		assert_int_equal(address_parse(examples[i][0], &address, text), 0);
		address_add(text, &address);
		assert_string_equal(text->chars, examples[i][1]);
	}
	for (size_t i = 0; i < COUNT_OF(mistakes); i++)
		assert_int_equal(address_parse(mistakes[i], &address, scratch()), -EINVAL);
}

static void only_known_names_are_answered(void **state)
{
	static const char *const known[] = { "Host: 127.0.0.1:1", "Host: [::1]:1", "host: NODE7.",
					     "Host: 192.0.2.1", "Host: a.example.org:9477" };
	static const char *const unknown[] = { "Host: localhost.test", "Host: 127.0.0.1.test:9477",
					       "Host: node7.test", "Host: localhost:1@a.test",
					       "Host: " };

	(void)state;
	for (size_t i = 0; i < COUNT_OF(known); i++)
		assert_int_equal(ask("GET /metrics", known[i]), 200);
	for (size_t i = 0; i < COUNT_OF(unknown); i++) {
		assert_int_equal(ask("GET /data.json", unknown[i]), 403);
		assert_answer_has("--allow-host");
	}
}

static void other_sites_get_nothing(void **state)
{
	(void)state;
	assert_int_equal(ask("GET /data.json", "Host: localhost\r\nSec-Fetch-Site: same-site"),
			 403);
	assert_int_equal(ask("GET /", "Host: localhost\r\nSec-Fetch-Site: cross-site\r\n"
				      "Sec-Fetch-Dest: document"),
			 200);
	assert_answer_has("X-Frame-Options: DENY");
	assert_answer_has("Content-Security-Policy: default-src 'none'");
	assert_int_equal(ask("GET /data.json", "Host: localhost\r\nOrigin: http://a.test"), 200);
	assert_null(strcasestr(answer, "Access-Control"));
	assert_answer_has("Cross-Origin-Resource-Policy: same-origin");
}

static void only_three_paths_can_be_read(void **state)
{
	(void)state;
	assert_int_equal(ask("POST /metrics", "Host: localhost\r\nContent-Length: 9999999"), 405);
	assert_int_equal(ask("OPTIONS /", "Host: localhost"), 405);
	assert_int_equal(GET("/../proc/meminfo"), 404);
	assert_int_equal(GET("/metrics?x=1"), 200);
	assert_int_equal(ask("HEAD /metrics", "Host: localhost"), 200);
	assert_null(strstr(answer, "oomward_"));
	server.has_page = false;
	assert_int_equal(GET("/"), 404);
	assert_int_equal(GET("/data.json"), 404);
	assert_int_equal(GET("/metrics"), 200);
}

static void metrics_follow_the_agent_from_before_its_start(void **state)
{
	struct oomward_totals *totals;

	(void)state;
	GET("/metrics");
	assert_answer_has("\noomward_agent_up 0\n");
	assert_answer_has("\noomward_domain_headroom_bytes{domain=\"/\"} 805306368\n");
	assert_null(strstr(answer, "decisions_total"));

	agent_start();
	recording.header->agent.degraded = 1U << DEGRADED_PSI;
	totals = &recording.header->totals;
	totals->events[EVENT_PREEMPT][TRIGGER_STALL] = 3;
	totals->reactions[0] = 1;
	totals->reactions[3] = 2;
	totals->reactions[OOMWARD_REACTION_BUCKETS - 1] = 4;
	totals->held_ns = 1500 * MILLISECOND_NS;
	GET("/metrics");
	assert_answer_has("\noomward_agent_up 1\n");
	assert_answer_has("\noomward_degraded{feature=\"psi\"} 1\n");
	assert_answer_has("\noomward_decisions_total{event=\"preempt\",trigger=\"wall\"} 0\n");
	assert_answer_has("\noomward_reaction_seconds_bucket{le=\"0.001\"} 3\n");
	assert_answer_has("\noomward_reaction_seconds_count 7\n");
	assert_answer_has("\noomward_hold_seconds_total 1.500000\n");

	recording_close(&recording);
	GET("/metrics");
	assert_answer_has("\noomward_agent_up 0\n");
	assert_answer_has("\noomward_decisions_total{event=\"preempt\",trigger=\"stall\"} 3\n");
}

static void only_the_fullest_cgroups_have_series(void **state)
{
	(void)state;
	limit_cgroup("a", "100");
	limit_cgroup("b", "5000");
	limit_cgroup("c", "4000");
	server.max_cgroups = 2;
	GET("/metrics");
	assert_answer_has("\noomward_domains 4\n");
	assert_answer_has("\noomward_domain_limit_bytes{domain=\"/\"} 1073741824\n");
	assert_answer_has("\noomward_domain_headroom_bytes{domain=\"/b\"} 0\n");
	assert_answer_has("\noomward_domain_headroom_bytes{domain=\"/c\"} 96\n");
	assert_null(strstr(answer, "\"/a\""));
}

static void names_stay_text_and_distinct(void **state)
{
	(void)state;
	limit_cgroup("\"} 1 %n", "1");
	limit_cgroup("\\x1b\\xff", "2");
	limit_cgroup("\033\xff", "3");
	GET("/metrics");
	assert_answer_has("usage_bytes{domain=\"/\\\"} 1 %n\"} 1\n");
	assert_answer_has("usage_bytes{domain=\"/\\\\x1b\\\\xff\"} 2\n");
	assert_answer_has("usage_bytes{domain=\"/\\\\x1b\\\\xff//");
	assert_null(strpbrk(answer, "\033\xff"));
}

static void the_page_keeps_what_the_ring_has_lost(void **state)
{
	(void)state;
	agent_start();
	agent_sample("/gone", "first-job", 1);
	for (int i = 0; i < 2000; i++) {
		follower_poll(&follower);
		agent_sample("/", "</script>", getpid());
	}
	assert_int_equal(GET("/data.json"), 200);
	assert_answer_has("first-job");
	assert_null(strstr(answer, "</script>"));

	for (int i = 0; i < FOLLOWER_SAMPLES; i++) {
		agent_sample("/", "last-job", getpid());
		follower_poll(&follower);
	}
	assert_null(follower_sample(&follower, FOLLOWER_SAMPLES));
	assert_int_equal(GET("/data.json"), 200);
	assert_answer_has("last-job");
	assert_null(strstr(answer, "first-job"));
	recording_close(&recording);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(addresses_default_to_loopback),
		SERVER_TEST(only_known_names_are_answered),
		SERVER_TEST(other_sites_get_nothing),
		SERVER_TEST(only_three_paths_can_be_read),
		SERVER_TEST(metrics_follow_the_agent_from_before_its_start),
		SERVER_TEST(only_the_fullest_cgroups_have_series),
		SERVER_TEST(names_stay_text_and_distinct),
		SERVER_TEST(the_page_keeps_what_the_ring_has_lost),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
