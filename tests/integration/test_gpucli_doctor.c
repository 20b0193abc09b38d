/* gpucli doctor, on made-up machines. */
#include <stdlib.h>

#include "session.h"

/* The functions with which a script lays out a machine in its folder. */
static const char tools[] =
    "put() { mkdir -p \"$(dirname \"$1\")\"; echo \"$2\" >\"$1\"; }\n"
    "card() { d=sys/bus/pci/devices/0000:01:00.0; put $d/vendor $1; put $d/device 0x1234;\n"
    "         put $d/class ${3:-0x030000}; put sys/bus/pci/drivers/$2/0000:01:00.0; }\n"
    "amd() { card 0x1002 amdgpu; put dev/dri/renderD128; }\n"
    "intel() { card 0x8086 i915; put dev/dri/renderD128; }\n"
    "release() { put etc/os-release \"ID=$1\nVERSION_CODENAME=$2\"; }\n"
    "mkdir \"$0\" && cd \"$0\"\n";

static const char *const machines[][2] = {
    {"card 0x8086 e1000e 0x020000", "no GPU found"},
    {"true", "apt install pocl-opencl-icd"},
    {"card 0x10de nouveau", "apt install nvidia-driver"},
    {"card 0x10de nouveau; put etc/os-release ID=ubuntu", "ubuntu-drivers install"},
    {"card 0x10de nvidia", "nvidia-modprobe"},
    {"card 0x10de nvidia; put dev/nvidiactl", "apt install nvidia-opencl-icd"},
    {"put dev/nvidiactl; put usr/lib/x86_64-linux-gnu/libnvidia-opencl.so.1",
     "the daemon has no GPU, though a card has its drivers"},
    {"amd; release debian bookworm", "Add AMD's ROCm repository"},
    {"amd; release debian trixie", "apt install rocm-opencl-icd"},
    {"amd; release ubuntu jammy", "apt install rocm-opencl-runtime"},
    {"amd; release ubuntu noble", "apt install rocm-opencl-icd"},
    {"amd; put etc/OpenCL/vendors/rusticl.icd", "has no OpenCL driver but Mesa's"},
    {"amd; put etc/OpenCL/vendors/amdocl64.icd", "has its drivers"},
    {"intel; release debian bookworm", "apt install intel-opencl-icd"},
    {"intel; release debian trixie", "intel/compute-runtime/releases"},
    {"intel; release ubuntu noble", "apt install intel-opencl-icd"},
    {"put proc/sys/kernel/osrelease microsoft; put dev/dxg; release debian trixie",
     "intel/compute-runtime/releases"},
    {"card 0x8086 xe; put dev/dri/renderD128; put etc/OpenCL/vendors/intel.icd",
     "Intel card 8086:1234 at 0000:01:00.0 has its drivers"},
    {"put proc/sys/kernel/osrelease 5.15.0-microsoft-standard-WSL2", "no /dev/dxg"},
};

START_TEST(doctor_names_what_a_machine_lacks)
{
    const char *script = test_format("%s%s", tools, machines[_i][0]);
    ck_assert_int_eq(program_run(ARGS("sh", "-ec", script, temp_path("root")), NULL).status, 0);
    setenv("GPUC_DOCTOR_ROOT", temp_path("root"), 1);
    struct outcome outcome = GPUCLI("doctor");
    assert_contains(outcome.out, machines[_i][1]);
    ck_assert_ptr_null(strstr(outcome.out, "mesa-opencl-icd"));
    assert_contains(outcome.out, "mock1 works, but is a mock");
    ck_assert_int_eq(outcome.status, 0);
    ck_assert_uint_ge(counter("kernel_launches"), 2);
}

START_TEST(doctor_fails_without_a_daemon)
{
    struct outcome outcome = GPUCLI("doctor", "--json", "--socket", temp_path("absent"));
    ck_assert_int_eq(outcome.status, 3);
    assert_contains(outcome.out, "\"ok\": false}\n");
    ck_assert_ptr_null(strstr(outcome.out, "\"error\""));
}

START_TEST(doctor_fails_when_a_device_cannot_compute)
{
    session_stop();
    session_start(ARGS("--device", "mock", "--memory-limit", "1K"));
    struct outcome outcome = GPUCLI("doctor");
    ck_assert_int_eq(outcome.status, 1);
    assert_contains(outcome.out, "cannot run a kernel");
}

START_TEST(hidden_features_are_reported_as_lacking)
{
    session_stop();
    session_start(ARGS("--device", "mock", "--hide-features", "f64,int64-atomics"));
    assert_contains(GPUCLI("devices").out, ",f64 int64-atomics\n");
    struct outcome outcome = GPUCLI("doctor");
    ck_assert_int_eq(outcome.status, 0);
    assert_contains(outcome.out, "warning  mock0 lacks f64\n");
    assert_contains(outcome.out, "warning  mock0 lacks 64-bit atomics\n");
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("gpucli_doctor");
    TCase *tcase = session_case(suite, "doctor");
    tcase_add_loop_test(tcase, doctor_names_what_a_machine_lacks, 0,
                        sizeof(machines) / sizeof(*machines));
    tcase_add_test(tcase, doctor_fails_without_a_daemon);
    tcase_add_test(tcase, doctor_fails_when_a_device_cannot_compute);
    tcase_add_test(tcase, hidden_features_are_reported_as_lacking);
    return suite;
}
