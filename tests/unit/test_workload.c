// SPDX-License-Identifier: BSD-2-Clause
#include "policy/workload.h"
#include "unit.h"

#define ID "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define STEPD "/system.slice/slurmstepd.scope"
#define SLURM_V1 "/slurm_node1/uid_1000/job_7"
#define SLOT "/system.slice/htcondor/_var_lib_condor_execute_slot1_2@node"
#define SLOT_SCOPE SLOT ".slice/_var_lib_condor_execute_slot1_2@node.scope"
#define POD_SLICE                                                                                  \
	"/kubepods.slice/kubepods-burstable.slice/"                                                \
	"kubepods-burstable-pod0a1b2c3d_1111_2222_3333_444455556666.slice"
#define POD "/kubepods/besteffort/pod0a1b2c3d-1111-2222-3333-444455556666"
#define PODMAN_POD "/machine.slice/machine-libpod_pod_" ID ".slice"

static void cgroups_have_their_kinds(void **state)
{
	static const struct {
		const char *cgroup;
		enum workload_kind kind;
	} cases[] = {
		{ "", WORKLOAD_NONE },
		{ "/", WORKLOAD_NONE },
		{ "/job_7", WORKLOAD_NONE },
		{ STEPD, WORKLOAD_SCOPE },
		{ STEPD "/system", WORKLOAD_NONE },
		{ STEPD "/job_7", WORKLOAD_SLURM_JOB },
		{ STEPD "/job_x", WORKLOAD_NONE },
		{ "/system.slice/n1_slurmstepd.scope/sEKNKTV3WPV500", WORKLOAD_SLURM_JOB },
		{ STEPD "/job_7/step_batch", WORKLOAD_SLURM_STEP },
		{ STEPD "/job_7/step_0/user", WORKLOAD_SLURM_STEP },
		{ STEPD "/job_7/step_0/slurm", WORKLOAD_NONE },
		{ STEPD "/job_7/step_0/user/task_0", WORKLOAD_NONE },
		{ SLURM_V1, WORKLOAD_SLURM_JOB },
		{ SLURM_V1 "/step_0", WORKLOAD_SLURM_STEP },
		{ "/htcondor/condor_var_lib_condor_execute_slot1_3@host", WORKLOAD_CONDOR_SLOT },
		{ "/batch/condor_scratch_slot2@host", WORKLOAD_CONDOR_SLOT },
		{ "/htcondor/_scratch_gpu1@host.slice/_scratch_gpu1@host.scope",
		  WORKLOAD_CONDOR_SLOT },
		{ SLOT ".slice", WORKLOAD_CONDOR_SLOT },
		{ SLOT_SCOPE, WORKLOAD_CONDOR_SLOT },
		{ SLOT_SCOPE "/payload", WORKLOAD_NONE },
		{ "/kubepods.slice/kubepods-burstable.slice", WORKLOAD_NONE },
		{ POD_SLICE, WORKLOAD_POD },
		{ POD, WORKLOAD_POD },
		{ "/kubepods/pod0a1b2c3d", WORKLOAD_POD },
		{ "/kubelet.slice/kubelet-kubepods.slice/kubelet-kubepods-pod0a_1b.slice",
		  WORKLOAD_POD },
		{ "/podcafe", WORKLOAD_NONE },
		{ PODMAN_POD, WORKLOAD_POD },
		{ "/libpod_parent/" ID, WORKLOAD_POD },
		{ POD "/" ID, WORKLOAD_CONTAINER },
		{ POD "/crio-" ID, WORKLOAD_CONTAINER },
		{ POD "/crio-conmon-" ID, WORKLOAD_NONE },
		{ POD_SLICE "/cri-containerd-" ID ".scope", WORKLOAD_CONTAINER },
		{ POD_SLICE "/crio-" ID ".scope/container", WORKLOAD_CONTAINER },
		{ "/system.slice/docker-" ID ".scope", WORKLOAD_CONTAINER },
		{ "/docker/" ID, WORKLOAD_CONTAINER },
		{ "/libpod_parent/libpod-" ID, WORKLOAD_CONTAINER },
		{ "/machine.slice/libpod-conmon-" ID ".scope", WORKLOAD_SCOPE },
		{ "/lxc.payload.web", WORKLOAD_CONTAINER },
		{ "/system.slice/cron.service", WORKLOAD_SERVICE },
		{ "/system.slice/cron.service/container", WORKLOAD_NONE },
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++)
		if (workload_kind(cases[i].cgroup) != cases[i].kind)
			fail_msg("%s is of kind %d", cases[i].cgroup,
				 workload_kind(cases[i].cgroup));
}

#define ON_HOST(...)                                                                               \
	workload_is_supervisor(                                                                    \
		&(struct supervisor_clues){ __VA_ARGS__, .in_host_pid_namespace = true })
#define AS_INIT(...)                                                                               \
	workload_is_supervisor(&(struct supervisor_clues){ __VA_ARGS__, .is_namespace_init = true })

static void supervisors_are_known(void **state)
{
	(void)state;
	assert_true(ON_HOST("/system.slice/slurmd.service", "slurmd"));
	assert_true(ON_HOST(STEPD "/system", "slurmstepd"));
	assert_true(ON_HOST(STEPD "/job_7/step_0/slurm", "slurmstepd"));
	assert_true(ON_HOST(SLURM_V1 "/step_0", "slurmstepd"));
	assert_true(ON_HOST(STEPD "/job_7/step_extern/user/task_special", "sleep"));
	assert_true(ON_HOST("/system.slice/condor.service", "condor_starter"));
	assert_true(ON_HOST("/", "kubelet"));
	assert_true(ON_HOST("/system.slice/containerd.service", "containerd-shim"));
	assert_true(ON_HOST(POD_SLICE "/crio-conmon-" ID ".scope", "conmon"));
	assert_true(ON_HOST("/system.slice/dbus.service", "dbus-daemon", .uid = 101));
	assert_true(AS_INIT(POD "/" ID, "pause", .uid = 65535, .oom_score_adj = -998));
	assert_true(
		AS_INIT(PODMAN_POD "/libpod-" ID ".scope", "catatonit", .footprint_bytes = KIB));
}

static void a_name_is_not_enough(void **state)
{
	(void)state;
	assert_false(ON_HOST("/user.slice", "slurmstepd", .uid = 1000));
	assert_false(ON_HOST("/user.slice" STEPD "/job_7/step_0/slurm", "slurmstepd", .uid = 1000));
	assert_false(ON_HOST(STEPD "/job_7/step_0/user/task_0", "slurmstepd"));
	assert_false(ON_HOST(SLURM_V1 "/step_0/task_0", "slurmstepd"));
	assert_false(ON_HOST(SLURM_V1 "/step_0", "kubelet"));
	assert_false(ON_HOST(STEPD "/job_7/step_extern/user/task_special", "sleep", .uid = 1000));
	assert_false(ON_HOST("/", "sleep"));
	assert_false(ON_HOST(SLOT_SCOPE, "condor_starter"));
	assert_false(ON_HOST("/docker/" ID "/system.slice/kubelet.service", "kubelet"));
	assert_false(ON_HOST("/user.slice/system.slice/dbus.service", "dbus-daemon", .uid = 1000));
	assert_false(AS_INIT("/anywhere", "dockerd"));
	assert_false(AS_INIT(POD "/" ID, "pause", .oom_score_adj = -997));
	assert_false(AS_INIT(PODMAN_POD "/libpod-" ID, "catatonit", .footprint_bytes = 50 * MIB));
	assert_false(AS_INIT(PODMAN_POD "/libpod-" ID, "catatonit"));
}

static void assert_named(const char *cgroup, const char *json, const char *label)
{
	char buffer[512];
	struct text text = text_in(buffer, sizeof(buffer));

	workload_describe(&text, NULL, cgroup);
	assert_string_equal(buffer, json);
	assert_string_equal(WORKLOAD_LABEL(cgroup), label);
}

static void workloads_are_named(void **state)
{
	(void)state;
	assert_named("/a/b", "", "");
	assert_named(STEPD "/job_7/step_0/user/task_3",
		     "{\"kind\":\"slurm_step\",\"job\":\"7\",\"step\":\"0\"}",
		     "Slurm job 7 step 0");
	assert_named(SLOT_SCOPE "/payload", "{\"kind\":\"condor_slot\",\"slot\":\"slot1_2@node\"}",
		     "HTCondor slot1_2");
	assert_named(POD_SLICE "/crio-" ID ".scope/container",
		     "{\"kind\":\"container\",\"pod\":\"0a1b2c3d-1111-2222-3333-444455556666\","
		     "\"container\":\"" ID "\",\"runtime\":\"cri-o\"}",
		     "pod 0a1b2c3d container 0123456789ab");
	assert_named("/user@1.service/\033\".service",
		     "{\"kind\":\"service\",\"unit\":\"\\u001b\\\".service\"}", "\\x1b\".service");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cgroups_have_their_kinds),
		cmocka_unit_test(supervisors_are_known),
		cmocka_unit_test(a_name_is_not_enough),
		cmocka_unit_test(workloads_are_named),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
