// SPDX-License-Identifier: BSD-2-Clause
#include "snapshot/kernel.h"

#include <errno.h>
#include <linux/bpf.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "base/text.h"

const char *const pin_names[PIN_COUNT] = {
	[PIN_REQUEST] = "request",   [PIN_DESKS] = "desks",     [PIN_CONTROLS] = "controls",
	[PIN_SETTINGS] = "settings", [PIN_ALARMS] = "alarms",   [PIN_NOTICES] = "notices",
	[PIN_TASKS] = "tasks",       [PIN_DOMAINS] = "domains",
};

/* The kernel refuses a request unless every byte that it does not use is zero. */
#define EMPTY_ATTRIBUTES(name)                                                                     \
	union bpf_attr name;                                                                       \
	memset(&(name), 0, sizeof(name))

static int call_bpf(enum bpf_cmd command, union bpf_attr *attributes)
{
	long result = syscall(SYS_bpf, command, attributes, sizeof(*attributes));

	return result < 0 ? -errno : (int)result;
}

const char *kernel_pin_path(char buffer[static PATH_MAX], const char *folder, const char *name)
{
	struct text path = text_in(buffer, PATH_MAX);

	text_addf(&path, "%s/%s", folder, name);
	return buffer;
}

int kernel_open_pin(const char *pin_path, enum pin pin)
{
	char path[PATH_MAX];
	EMPTY_ATTRIBUTES(attributes);

	attributes.pathname = (uintptr_t)kernel_pin_path(path, pin_path, pin_names[pin]);
	return call_bpf(BPF_OBJ_GET, &attributes);
}

void kernel_remove_pins(const char *pin_path)
{
	char path[PATH_MAX];

	for (size_t pin = 0; pin < PIN_COUNT; pin++)
		unlink(kernel_pin_path(path, pin_path, pin_names[pin]));
	rmdir(kernel_pin_path(path, pin_path, PIN_TURNS));
}

static int map_pin(const char *pin_path, enum pin pin, size_t bytes, void **memory)
{
	CLOSE_ON_RETURN int fd = kernel_open_pin(pin_path, pin);

	if (fd < 0)
		return fd;
	*memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	return *memory == MAP_FAILED ? -errno : 0;
}

int kernel_open(struct kernel *kernel, const char *pin_path, enum desk_owner owner)
{
	void *memory = NULL;
	int error = map_pin(pin_path, PIN_CONTROLS, sizeof(struct controls), &memory);

	if (error)
		return error;
	kernel->controls = memory;
	if (kernel->controls->abi_version != ABI_VERSION ||
	    kernel->controls->settings_bytes != sizeof(struct settings))
		return -EPROTO;
	error = map_pin(pin_path, PIN_DESKS, (owner + 1) * sizeof(struct desk), &memory);
	if (error)
		return error;
	kernel->desk = (struct desk *)memory + owner;
	kernel->settings_fd = kernel_open_pin(pin_path, PIN_SETTINGS);
	if (kernel->settings_fd < 0)
		return kernel->settings_fd;
	kernel->request_fd = kernel_open_pin(pin_path, PIN_REQUEST);
	return kernel->request_fd < 0 ? kernel->request_fd : 0;
}

int kernel_request(struct kernel *kernel, const struct request *request)
{
	EMPTY_ATTRIBUTES(attributes);
	int error;

	kernel->desk->request = *request;
	attributes.test.prog_fd = (uint32_t)kernel->request_fd;
	error = call_bpf(BPF_PROG_TEST_RUN, &attributes);
	return error ? error : (int)attributes.test.retval;
}

static int move_settings(const struct kernel *kernel, enum bpf_cmd command, uintptr_t settings)
{
	EMPTY_ATTRIBUTES(attributes);
	uint32_t only = 0;

	attributes.map_fd = (uint32_t)kernel->settings_fd;
	attributes.key = (uintptr_t)&only;
	attributes.value = settings;
	return call_bpf(command, &attributes);
}

int kernel_read_settings(const struct kernel *kernel, struct settings *settings)
{
	return move_settings(kernel, BPF_MAP_LOOKUP_ELEM, (uintptr_t)settings);
}

int kernel_write_settings(const struct kernel *kernel, const struct settings *settings)
{
	return move_settings(kernel, BPF_MAP_UPDATE_ELEM, (uintptr_t)settings);
}
