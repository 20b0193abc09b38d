/* Which devices a daemon uses, and what it says of them. PoCL offers two, and
 * support/altered_opencl.c makes the first a lesser or a faulty one. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "session.h"

#define POCL_ICD "/etc/OpenCL/vendors/pocl.icd"

/* Verdicts go in a folder of the test's own, but PoCL's compiled code is shared. */
static void setup(void)
{
    setenv("OCL_ICD_VENDORS", POCL_ICD, 1);
    setenv("POCL_DEVICES", "pthread pthread", 1);
    setenv("POCL_CACHE_DIR", test_format("%s/gpuc/pocl", getenv("XDG_CACHE_HOME")), 1);
    const char *asan = getenv("ASAN_OPTIONS");
    setenv("ASAN_OPTIONS", test_format("verify_asan_link_order=0:%s", asan ? asan : ""), 1);
}

static void alter(const char *alterations)
{
    session_stop();
    setenv("GPUC_ALTERED_DEVICE", alterations, 1);
    setenv("LD_PRELOAD", ALTERED_OPENCL, 1);
}

static void start(const char *alterations, const char *device)
{
    alter(alterations);
    session_start(ARGS("--device", device, "--cache-dir", temp_path("cache")));
    unsetenv("LD_PRELOAD");
}

/* Gives the log. */
static const char *fail_to_start(const char *alterations, const char *device)
{
    alter(alterations);
    struct outcome outcome =
        program_run(ARGS(gpucd_path, "--socket", temp_path("socket"), "--device", device,
                         "--cache-dir", temp_path("cache")),
                    NULL);
    unsetenv("LD_PRELOAD");
    ck_assert_int_eq(outcome.status, 1);
    return outcome.err;
}

/* The names in order, with a star after the altered device's. */
static const char *device_names(void)
{
    gpuc_device *devices;
    size_t count;
    assert_ok(gpuc_device_list(session.conn, &devices, &count, &session.err));
    const char *names = "";
    for (size_t i = 0; i < count; i++)
        names = test_format("%s%s%s%s", names, i ? " " : "", devices[i].name,
                            strcmp(devices[i].model, "altered device") == 0 ? "*" : "");
    gpuc_list_free(devices);
    return names;
}

static const char *daemon_log(void)
{
    return file_read(session.daemon.log_path, NULL);
}

static const char *const choices[][3] = {
    {"gpu", "auto", "gpu0* cpu0"},     {"gpu,no-f64", "auto", "cpu0 gpu0*"},
    {"gpu,no-f64", "gpu", "gpu0*"},    {"no-f64", "auto", "cpu1 cpu0*"},
    {"inexact", "auto", "cpu0* cpu1"}, {"no-f64", "cpu0", "cpu0*"},
    {"no-f64", "cpu1", "cpu1"},
};

START_TEST(full_devices_come_first_and_a_name_chooses_one)
{
    start(choices[_i][0], choices[_i][1]);
    ck_assert_str_eq(device_names(), choices[_i][2]);
    ck_assert_uint_eq(counter("kernel_compiles") + counter("kernel_launches"), 0);
}

START_TEST(a_name_that_no_device_has_stops_the_start)
{
    assert_contains(fail_to_start("", "cpu2"),
                    "no device 'cpu2'; found cpu0 (altered device), cpu1");
}

START_TEST(what_a_device_lacks_is_listed_and_explained)
{
    start("gpu,no-f64,inexact", "auto");
    assert_contains(daemon_log(),
                    "no GPU has both f64 and 64-bit atomics, so new arrays go to cpu0");
    assert_contains(GPUCLI("devices").out, ",f64 subnormals correct-rounding\n");
    const char *json = GPUCLI("devices", "--json").out;
    assert_contains(json, "\"default\": true, \"lacks\": []}");
    assert_contains(json, "\"lacks\": [\"f64\", \"subnormals\", \"correct-rounding\"]}");
    struct outcome doctor = GPUCLI("doctor");
    ck_assert_int_eq(doctor.status, 0);
    assert_contains(doctor.out, "warning  gpu0 lacks f64\n");
    assert_contains(doctor.out, "warning  gpu0 lacks subnormal f32 numbers\n");
    assert_contains(doctor.out, "warning  gpu0 lacks correctly rounded f32 division");
    assert_contains(doctor.out, "new arrays go to cpu0, since gpu0 cannot run everything");
    ck_assert_ptr_null(strstr(doctor.out, "cpu0 lacks"));
}

START_TEST(a_driver_that_miscompiles_is_not_used)
{
    static const char why[] = "is not used: it failed its self-test: a sum came to";
    start("miscompiles", "auto");
    ck_assert_str_eq(device_names(), "cpu0");
    assert_contains(daemon_log(), why);
    const char *report = GPUCLI("doctor").out;
    assert_contains(report, "warning  altered device (driver ");
    assert_contains(report, why);

    setenv("POCL_DEVICES", "pthread", 1);
    assert_contains(fail_to_start("miscompiles", "auto"), why);
    alter("miscompiles");
    session_start(ARGS("--self-test=no", "--cache-dir", temp_path("cache")));
    ck_assert_str_eq(device_names(), "cpu0*");
}

START_TEST(each_driver_is_tested_once)
{
    start("miscompiles", "auto");
    start("", "auto");
    ck_assert_str_eq(device_names(), "cpu0");
    start("newer", "auto");
    ck_assert_str_eq(device_names(), "cpu0* cpu1");
    start("newer,crashes", "auto");
    ck_assert_str_eq(device_names(), "cpu0* cpu1");
}

START_TEST(a_test_that_cannot_run_is_tried_again)
{
    start("no-compiler", "auto");
    ck_assert_str_eq(device_names(), "cpu0");
    assert_contains(daemon_log(), "its self-test cannot run");
    assert_contains(daemon_log(), "the compiler is missing");
    start("", "auto");
    ck_assert_str_eq(device_names(), "cpu0* cpu1");
}

START_TEST(a_driver_that_crashes_twice_is_passed_over)
{
    fail_to_start("crashes", "auto");
    fail_to_start("crashes", "auto");
    start("crashes", "auto");
    ck_assert_str_eq(device_names(), "cpu0");
    assert_contains(daemon_log(), "it crashed or hung twice");
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("device choice");
    if (access(POCL_ICD, R_OK) != 0) {
        fprintf(stderr, "SKIP device choice: needs PoCL\n");
        return suite;
    }
    TCase *tcase = tcase_create("device choice");
    tcase_add_checked_fixture(tcase, setup, session_stop);
    tcase_set_timeout(tcase, 60);
    tcase_add_loop_test(tcase, full_devices_come_first_and_a_name_chooses_one, 0,
                        sizeof(choices) / sizeof(*choices));
    tcase_add_test(tcase, a_name_that_no_device_has_stops_the_start);
    tcase_add_test(tcase, what_a_device_lacks_is_listed_and_explained);
    tcase_add_test(tcase, a_driver_that_miscompiles_is_not_used);
    tcase_add_test(tcase, each_driver_is_tested_once);
    tcase_add_test(tcase, a_test_that_cannot_run_is_tried_again);
    tcase_add_test(tcase, a_driver_that_crashes_twice_is_passed_over);
    suite_add_tcase(suite, tcase);
    return suite;
}
