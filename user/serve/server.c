// SPDX-License-Identifier: BSD-2-Clause
#include "serve/server.h"

#include <errno.h>
#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>

#include "report/report.h"
#include "serve/address.h"
#include "serve/view.h"

#define MAX_CONNECTIONS 256
#define IDLE_TIMEOUT_S 10
#define PLAIN_TEXT "text/plain; charset=utf-8"

/* No CORS header, so another site can neither read, embed nor frame an answer. */
static const char *const every_answer[][2] = {
	{ "Content-Security-Policy", report_page_policy },
	{ "X-Frame-Options", "DENY" },
	{ "Cross-Origin-Resource-Policy", "same-origin" },
	{ "X-Content-Type-Options", "nosniff" },
	{ "Referrer-Policy", "no-referrer" },
	{ "Cache-Control", "no-store" },
	{ "Allow", "GET, HEAD" },
};

struct answer {
	FILE *body;
	const char *type;
};

static unsigned int refuse(struct answer *answer, unsigned int status, const char *why)
{
	fprintf(answer->body, "%s\n", why);
	return status;
}

static unsigned int show_view(struct server *server, struct answer *answer, const char *type,
			      void (*write)(const struct view *, FILE *))
{
	struct view view;
	int error;

	follower_poll(server->follower);
	error = view_take(&view, server->follower, server->host, server->max_cgroups);
	if (error) {
		fputs("Cannot read /proc and the cgroups: ", answer->body);
		return refuse(answer, MHD_HTTP_INTERNAL_SERVER_ERROR, strerror(-error));
	}
	answer->type = type;
	write(&view, answer->body);
	free(view.domains);
	return MHD_HTTP_OK;
}

static const char *header(struct MHD_Connection *connection, const char *name)
{
	return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

/* Browsers say who asks. A link from elsewhere may be followed; a script may not cause work. */
static bool comes_from_other_site(struct MHD_Connection *connection)
{
	const char *site = header(connection, "Sec-Fetch-Site") ?: "none";
	const char *destination = header(connection, "Sec-Fetch-Dest") ?: "";

	return strcmp(site, "none") != 0 && strcmp(site, "same-origin") != 0 &&
	       strcmp(destination, "document") != 0;
}

static unsigned int route(struct server *server, struct MHD_Connection *connection,
			  const char *method, const char *path, struct answer *answer)
{
	const char *host = header(connection, MHD_HTTP_HEADER_HOST);

	if (host && !address_host_is_allowed(host, server->host_patterns))
		return refuse(answer, MHD_HTTP_FORBIDDEN,
			      "This server does not answer to that name; see --allow-host.");
	if (comes_from_other_site(connection))
		return refuse(answer, MHD_HTTP_FORBIDDEN, "Other sites may not use this server.");
	if (strcmp(method, MHD_HTTP_METHOD_GET) != 0 && strcmp(method, MHD_HTTP_METHOD_HEAD) != 0)
		return refuse(answer, MHD_HTTP_METHOD_NOT_ALLOWED, "This server is read-only.");
	if (!strcmp(path, "/metrics"))
		return show_view(server, answer, "text/plain; version=0.0.4; charset=utf-8",
				 view_write_metrics);
	if (server->has_page && !strcmp(path, "/data.json"))
		return show_view(server, answer, "application/json", view_write_page_data);
	if (!server->has_page || strcmp(path, "/") != 0)
		return refuse(answer, MHD_HTTP_NOT_FOUND,
			      "Not found. The metrics are at /metrics.");
	answer->type = "text/html; charset=utf-8";
	report_write_live_page(answer->body);
	return MHD_HTTP_OK;
}

/* Takes over `body`. */
static enum MHD_Result send_answer(struct MHD_Connection *connection, unsigned int status,
				   const char *type, char *body, size_t bytes)
{
	struct MHD_Response *response =
		MHD_create_response_from_buffer(bytes, body, MHD_RESPMEM_MUST_FREE);
	enum MHD_Result result;

	if (!response) {
		free(body);
		return MHD_NO;
	}
	result = MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
	for (size_t i = 0; result == MHD_YES && i < COUNT_OF(every_answer); i++)
		result = MHD_add_response_header(response, every_answer[i][0], every_answer[i][1]);
	if (result == MHD_YES)
		result = MHD_queue_response(connection, status, response);
	MHD_destroy_response(response);
	return result;
}

static bool has_body(struct MHD_Connection *connection)
{
	return header(connection, MHD_HTTP_HEADER_CONTENT_LENGTH) ||
	       header(connection, MHD_HTTP_HEADER_TRANSFER_ENCODING);
}

static enum MHD_Result on_request(void *server, struct MHD_Connection *connection, const char *path,
				  const char *method, const char *version, const char *upload,
				  size_t *upload_bytes, void **has_begun)
{
	struct answer answer = { .type = PLAIN_TEXT };
	unsigned int status;
	char *body = NULL;
	size_t bytes;

	(void)version, (void)upload, (void)upload_bytes;
	/* An answer on the first call closes the connection, which is right only for an upload. */
	if (!*has_begun && !has_body(connection)) {
		*has_begun = server;
		return MHD_YES;
	}
	answer.body = open_memstream(&body, &bytes);
	if (!answer.body)
		return MHD_NO;
	status = route(server, connection, method, path, &answer);
	if (ferror(answer.body) | fclose(answer.body)) {
		free(body);
		return MHD_NO;
	}
	return send_answer(connection, status, answer.type, body, bytes);
}

int server_start(struct server *server, int listener)
{
	server->daemon = MHD_start_daemon(
		MHD_USE_EPOLL, 0, NULL, NULL, on_request, server, MHD_OPTION_LISTEN_SOCKET,
		listener, MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS,
		MHD_OPTION_CONNECTION_TIMEOUT, IDLE_TIMEOUT_S, MHD_OPTION_END);
	return server->daemon ? 0 : -EIO;
}

int server_run_once(struct server *server, int timeout_ms)
{
	if (MHD_run_wait(server->daemon, timeout_ms) != MHD_YES)
		return -EIO;
	follower_poll(server->follower);
	return 0;
}

void server_stop(struct server *server)
{
	MHD_stop_daemon(server->daemon);
}
