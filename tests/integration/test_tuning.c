/* Tuned values on the CPU's OpenCL device: setting, saving and searching them. */
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/tune/testbed.h"
#include "spaces.h"

static void start(void)
{
    session_start(
        ARGS("--device", "cpu", "--state-dir", temp_path("state"), "--memory-limit", "8MiB"));
}

static void restart(void)
{
    session_stop();
    start();
}

static gpuc_status set(const char *name, int64_t value, uint64_t flags)
{
    return gpuc_tuning_set(session.conn, NULL, &(gpuc_setting){name, value}, 1, flags,
                           &session.err);
}

static gpuc_tuning *tuning(void)
{
    gpuc_tuning *found;
    assert_ok(gpuc_tuning_get(session.conn, NULL, &found, &session.err));
    return test_keep(found);
}

static gpuc_setting *setting_in(const gpuc_tuning *all, const char *name)
{
    const struct tune_search search = {NULL, (gpuc_setting *)all->settings, all->n_settings};
    gpuc_setting *setting = search_setting(&search, name);
    ck_assert_msg(setting, "no setting is named %s", name);
    return setting;
}

static const char *state_of(const char *name)
{
    const gpuc_setting *setting = setting_in(tuning(), name);
    return test_format("%ld %s", setting->value, setting->source);
}

/* NULL if there is none. */
static const char *tuned_file(void)
{
    glob_t files = {0};
    glob(temp_path("state/tuning/*"), 0, NULL, &files);
    const char *path = files.gl_pathc ? test_format("%s", files.gl_pathv[0]) : NULL;
    globfree(&files);
    return path;
}

START_TEST(a_change_reaches_a_pipeline_that_has_run_before)
{
    const char *text = "sum(arange(100003) * 3)";
    for (int run = 0; run < 2; run++)
        assert_eval(text, "15000750009");
    uint64_t n_programs = counter("kernel_compiles") + counter("kernel_cache_hits");
    assert_ok(set("batch", 2, 0));
    ck_assert_str_eq(state_of("batch"), "2 tuned");
    assert_eval(text, "15000750009");
    ck_assert_uint_gt(counter("kernel_compiles") + counter("kernel_cache_hits"), n_programs);
    ck_assert_uint_eq(counter("replays"), 1);
    restart();
    assert_contains(state_of("batch"), " default");
}

START_TEST(a_product_is_right_with_blocks_of_any_size)
{
    assert_ok(set("block_m", 50, 0));
    assert_ok(set("block_n", 33, 0));
    assert_ok(set("block_k", 17, 0));
    /* Every row of the left is 0 to 69, and the right holds each column's number. */
    assert_eval("let left = ones([203, 1]) * arange(70, dtype=f32)\n"
                "let columns = arange(101, dtype=f32)\n"
                "all(left @ (ones([70, 1]) * columns) == 2415 * columns)",
                "true");
}

START_TEST(a_bad_change_changes_nothing)
{
    const gpuc_setting two[] = {{"tile", 32}, {"batch", 3}};
    assert_error(gpuc_tuning_set(session.conn, NULL, two, 2, GPUC_TUNING_SAVE, &session.err),
                 GPUC_E_INVALID, "batch takes a power of two from 1 to");
    assert_error(set("batch", INT64_C(1) << 32, 0), GPUC_E_INVALID, "not 4294967296");
    assert_error(set("batch", INT64_MIN, 0), GPUC_E_INVALID, "not -9");
    assert_error(set("batches", 2, 0), GPUC_E_NOT_FOUND, "no tuning value is named 'batches'");
    assert_error(set("bacth", 2, 0), GPUC_E_NOT_FOUND, "did you mean 'batch'?");
    assert_error(set("batch", 2, 4), GPUC_E_UNSUPPORTED, "flags");
    assert_error(gpuc_tuning_set(session.conn, "gpu7", two, 1, 0, &session.err), GPUC_E_NOT_FOUND,
                 "gpu7");
    temp_file("state/tuning", "", 0);
    assert_error(set("tile", 32, GPUC_TUNING_SAVE), GPUC_E_IO, "cannot use the folder");
    assert_contains(state_of("tile"), " default");
}

START_TEST(saved_values_outlive_the_daemon_until_they_are_reset)
{
    assert_ok(set("tile", 32, GPUC_TUNING_SAVE));
    assert_ok(set("batch", 2, GPUC_TUNING_SAVE));
    restart();
    assert_contains(GPUCLI("tune", "--show").out, "\ntile,32,tuned\n");
    assert_contains(GPUCLI("tune", "--show", "--json").out,
                    "{\"name\": \"batch\", \"value\": 2, \"source\": \"tuned\"}");
    ck_assert_int_eq(GPUCLI("tune", "--reset").status, 0);
    assert_contains(state_of("tile"), " default");
    ck_assert_ptr_null(tuned_file());
}

START_TEST(other_spaces_inherit_and_the_environment_overrides)
{
    assert_ok(set("tile", 32, 0));
    assert_ok(set("batch", 2, GPUC_TUNING_SAVE));
    space_enter("other");
    assert_ok(set("tile", 16, GPUC_TUNING_SAVE));
    ck_assert_str_eq(state_of("batch"), "2 inherited");
    ck_assert_str_eq(state_of("tile"), "16 tuned");
    space_enter(NULL);
    ck_assert_str_eq(state_of("tile"), "32 tuned");

    setenv("GPUC_TUNING", "tile=8,batch=3", 1);
    restart();
    ck_assert_str_eq(state_of("tile"), "8 environment");
    ck_assert_str_eq(state_of("batch"), "2 tuned");
    ck_assert(daemon_has_logged("GPUC_TUNING: ignoring 'batch=3': batch takes a power of two"));
    assert_contains(GPUCLI("tune", "tile").err, "GPUC_TUNING sets it");
}

static const struct damage {
    const char *from, *to, *complaint;
} damages[] = {
    {"gpuc-tuning 1", "gpuc-tuning 2", ":1: expected 'gpuc-tuning 1'"},
    {"release ", "release 0.0.", ":2: expected 'release "},
    {"model ", "model another ", ":3: expected 'model "},
    {"tile=32\n", "tile=32", "no whole line"},
    {"tile=32", "tile=33", "tile takes a power of two"},
    {"tile=32", "tile=32x", "expected NAME=INTEGER"},
    {"tile=32", "\xff=32", "no tuning value is named"},
};

START_TEST(a_damaged_file_is_reported_and_ignored_whole)
{
    const struct damage *damage = &damages[_i];
    assert_ok(set("tile", 32, 0));
    assert_ok(set("batch", 2, GPUC_TUNING_SAVE));
    const char *good = file_read(tuned_file(), NULL), *at = strstr(good, damage->from);
    const char *bad =
        test_format("%.*s%s%s", (int)(at - good), good, damage->to, at + strlen(damage->from));
    temp_file(strstr(tuned_file(), "state/tuning/"), bad, strlen(bad));
    restart();
    assert_contains(state_of("batch"), " default");
    ck_assert(daemon_has_logged("ignoring the tuned values in"));
    assert_contains(GPUCLI("tune", "--show").err, damage->complaint);
    ck_assert_str_eq(GPUCLI("tune", "--reset").err, "");
}

START_TEST(every_searched_setting_exists)
{
    for (const struct searched_setting *searched = searched_settings; searched->name; searched++) {
        setting_in(tuning(), searched->name);
        char *rest = test_format("%s", searched->workloads);
        for (const char *name; (name = strsep(&rest, " "));) {
            size_t i = 0;
            while (i < n_workloads && strcmp(workloads[i].name, name) != 0)
                i++;
            ck_assert_msg(i < n_workloads, "no workload is named %s", name);
        }
    }
}

static struct testbed testbed;
static struct failure err;

static void testbed_start(void)
{
    gpuc_device *devices;
    size_t n_devices;
    assert_ok(gpuc_device_list(session.conn, &devices, &n_devices, &session.err));
    test_keep(devices);
    ck_assert_int_eq(
        testbed_init(&testbed, session.daemon.socket_path, devices, tuning(), 600, &err), GPUC_OK);
}

static enum tune_verdict verdict_of(const char *name, int64_t value,
                                    const struct workload *workload)
{
    const gpuc_tuning *values = tuning();
    enum tune_verdict verdict;
    setting_in(values, name)->value = value;
    ck_assert_msg(testbed.trials.check(&testbed.trials, values->settings, workload, &verdict,
                                       &err) == GPUC_OK,
                  "%s", failure_message(&err));
    return verdict;
}

START_TEST(a_trial_tells_right_from_wrong_and_outlives_its_engine)
{
    /* Its answer depends on the order of the additions, and so on the tuning. */
    static const struct workload inexact = {"inexact", "cumsum(x * 0.1)"};
    static const struct workload exact = {"exact", "cumsum(x * 2)"};
    static const struct workload impossible = {"impossible", "x[n]"};
    eval("kept = 7");
    testbed_start();
    ck_assert_int_eq(verdict_of("batch", 2, &exact), VERDICT_KEPT);
    ck_assert_int_eq(verdict_of("batch", 2, &inexact), VERDICT_WRONG);
    ck_assert_int_eq(verdict_of("batch", 3, &exact), VERDICT_FAILED);
    ck_assert_int_eq(verdict_of("batch", 2, &impossible), VERDICT_NO_FASTER);
    assert_contains(GPUCLI("tune").err, "is a search running already?");

    gpuc_connection *own = session.conn;
    session.conn = testbed.conn;
    session.daemon.may_lose_engines = true;
    kill(engine_pid(), SIGKILL);
    session.conn = own;
    double seconds;
    ck_assert_int_eq(
        testbed.trials.time(&testbed.trials, testbed.start->settings, &exact, &seconds, &err),
        GPUC_OK);
    ck_assert_double_gt(seconds, 0);
    ck_assert_int_eq(verdict_of("batch", 2, &exact), VERDICT_KEPT);
    assert_eval("kept", "7");
    assert_contains(state_of("batch"), " default");
    testbed_fini(&testbed);
}

START_TEST(a_search_keeps_only_what_it_reports_as_kept)
{
    struct outcome outcome = GPUCLI("tune", "--json", "--budget", "20", "map_loads");
    ck_assert_msg(outcome.status == 0, "%s", outcome.err);
    assert_contains(outcome.out, "{\"device\": \"cpu0\", \"attempts\": [");
    ck_assert_msg(!strstr(outcome.out, "wrong") && !strstr(outcome.out, "failed"), "%s",
                  outcome.out);
    bool has_kept = strstr(outcome.out, "kept");
    assert_contains(state_of("map_loads"), has_kept ? " tuned" : " default");
    ck_assert(has_kept == (tuned_file() != NULL));

    outcome = GPUCLI("tune", "--budget", "1e-9", "tile", "batch");
    ck_assert_str_eq(outcome.out, "setting,from,to,verdict,workload,speed\n");
    assert_contains(outcome.err, "the time ran out; to go on: gpucli tune batch tile\n");
}

START_TEST(a_mistaken_command_line_is_refused)
{
    assert_contains(GPUCLI("tune", "tiles").err, "no tuning value has that name");
    assert_contains(GPUCLI("tune", "long_indices").err, "no workload measures it");
    ck_assert_int_eq(GPUCLI("tune", "--budget", "0").status, 2);
    ck_assert_int_eq(GPUCLI("tune", "--show", "--reset").status, 2);
    ck_assert_int_eq(GPUCLI("tune", "--reset", "tile").status, 2);
}

START_TEST(every_workload_runs)
{
    gpuc_arg args[5 + N_WORKLOAD_INPUTS] = {gpuc_arg_int("n", 2000), gpuc_arg_int("rows", 40),
                                            gpuc_arg_int("width", 50), gpuc_arg_int("side", 30),
                                            gpuc_arg_int("seed", 1)};
    gpuc_request request = {sizeof(request), .text = workload_inputs_text, .args = args, 5};
    gpuc_job *job;
    assert_ok(gpuc_run(session.conn, &request, &job, &session.err));
    for (size_t i = 0; i < N_WORKLOAD_INPUTS; i++)
        args[request.n_args++] = gpuc_arg_handle(workload_input_names[i], gpuc_job_take(job, i));
    gpuc_job_free(job);
    for (size_t i = 0; i < n_workloads; i++) {
        request.text = workloads[i].text;
        assert_ok(gpuc_run(session.conn, &request, &job, &session.err));
        ck_assert_uint_eq(gpuc_job_count(job), 1);
        ck_assert_int_eq(gpuc_job_describe(job, 0)->kind, GPUC_ARRAY);
        gpuc_job_free(job);
    }
}

START_TEST(the_mock_has_nothing_to_tune)
{
    ck_assert_str_eq(GPUCLI("tune", "--show").out, "setting,value,source\n");
    assert_contains(GPUCLI("tune", "--on", "mock1").err, "mock1 has no tuning values");
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("tuning");
    TCase *mock = session_case(suite, "mock");
    tcase_add_test(mock, every_workload_runs);
    tcase_add_test(mock, the_mock_has_nothing_to_tune);

    TCase *cpu = tcase_create("cpu");
    tcase_add_checked_fixture(cpu, start, session_stop);
    tcase_set_timeout(cpu, 300);
    tcase_add_test(cpu, a_change_reaches_a_pipeline_that_has_run_before);
    tcase_add_test(cpu, a_product_is_right_with_blocks_of_any_size);
    tcase_add_test(cpu, a_bad_change_changes_nothing);
    tcase_add_test(cpu, saved_values_outlive_the_daemon_until_they_are_reset);
    tcase_add_test(cpu, other_spaces_inherit_and_the_environment_overrides);
    tcase_add_loop_test(cpu, a_damaged_file_is_reported_and_ignored_whole, 0, ARRAY_LEN(damages));
    tcase_add_test(cpu, every_searched_setting_exists);
    tcase_add_test(cpu, a_trial_tells_right_from_wrong_and_outlives_its_engine);
    tcase_add_test(cpu, a_search_keeps_only_what_it_reports_as_kept);
    tcase_add_test(cpu, a_mistaken_command_line_is_refused);
    suite_add_tcase(suite, cpu);
    return suite;
}
