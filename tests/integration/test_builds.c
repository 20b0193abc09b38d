/* When the CPU's OpenCL device builds its programs, and where. */
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "session.h"

static void start(const char *mode)
{
    unsetenv("GPUC_BUILD_IN");
    session_start(ARGS("--device", "cpu", "--self-test=no", "--warm=no", "--compile", mode,
                       "--cache-dir", temp_path("kernels")));
}

static size_t count_files(const char *pattern)
{
    glob_t files;
    size_t count = glob(temp_path(pattern), 0, NULL, &files) == 0 ? files.gl_pathc : 0;
    globfree(&files);
    return count;
}

/* Of PoCL, which has a file for each variant that it has generated. */
static size_t count_variants(void)
{
    return count_files("kernels/pocl/*/*/*/*/*.so");
}

/* Empty if the file is gone, as a thread's may be. */
static const char *first_line(const char *path)
{
    char line[64] = "";
    FILE *file = fopen(path, "re");
    bool is_read = file && fgets(line, sizeof line, file);
    if (file)
        fclose(file);
    return is_read ? test_format("%s", line) : "";
}

/* One of the engine's that has begun, or 0. */
static pid_t find_builder(pid_t engine)
{
    glob_t lists = {0};
    pid_t found = 0;
    glob(test_format("/proc/%d/task/*/children", engine), 0, NULL, &lists);
    for (size_t i = 0; i < lists.gl_pathc; i++) {
        pid_t child = (pid_t)strtol(first_line(lists.gl_pathv[i]), NULL, 10);
        if (strcmp(first_line(test_format("/proc/%d/comm", child)), "gpucd-builder\n") == 0)
            found = child;
    }
    globfree(&lists);
    return found;
}

/* Keeps a build from ever ending. */
static pid_t stop_a_builder(void)
{
    pid_t engine = (pid_t)counter("engine_pid"), builder = 0;
    assert_eventually((builder = find_builder(engine)) && kill(builder, SIGSTOP) == 0);
    return builder;
}

static gpuc_job *submit(gpuc_connection *conn, const char *text)
{
    gpuc_request request = {sizeof(request), .text = text, .flags = GPUC_FETCH};
    gpuc_job *job;
    assert_ok(gpuc_submit(conn, &request, &job, &session.err));
    return job;
}

static void assert_tier(const char *text, uint64_t flag, const char *tier)
{
    gpuc_request request = {sizeof(request), .text = text, .flags = flag};
    gpuc_job *job;
    size_t n_steps;
    assert_ok(gpuc_run(session.conn, &request, &job, &session.err));
    if (flag == GPUC_EXPLAIN)
        assert_contains(gpuc_job_plan(job), test_format("[%s]\n", tier));
    else
        ck_assert_str_eq(gpuc_job_steps(job, &n_steps)->tier, tier);
    gpuc_job_free(job);
}

START_TEST(a_step_runs_general_until_its_fused_program_is_built)
{
    start("general");
    assert_eval("arange(3) * 3", "[0, 3, 6]");
    session_stop();

    start("background");
    assert_tier("arange(3) * 3", GPUC_EXPLAIN, "general");
    ck_assert_uint_eq(counter("builds_waiting") + counter("kernel_compiles"), 0);
    assert_eval("arange(3) * 3", "[0, 3, 6]");
    ck_assert_uint_eq(counter("steps_general"), 1);
    assert_eventually(counter("builds_waiting") == 0);
    size_t n_variants = count_variants();
    assert_eval("arange(3) * 4", "[0, 4, 8]");
    ck_assert_uint_eq(counter("steps_general"), 1);
    ck_assert_uint_eq(counter("steps_fused"), 1);
    ck_assert_msg(count_variants() == n_variants, "the launch generated code");
    assert_tier("arange(3) * 3", GPUC_EXPLAIN, "fused");
    assert_tier("arange(3) * 3", GPUC_PROFILE, "fused");

    /* A build that is stuck has a low priority, and holds up neither answers nor the exit. */
    assert_eval("arange(3) - 1", "[-1, 0, 1]");
    pid_t builder = stop_a_builder();
    ck_assert_int_eq(getpriority(PRIO_PROCESS, (id_t)builder),
                     MIN(getpriority(PRIO_PROCESS, 0) + 10, 19));
    assert_eval("arange(3) - 2", "[-2, -1, 0]");
    assert_tier("arange(3) - 2", GPUC_PROFILE, "general");
    ck_assert_uint_eq(counter("steps_general"), 4);
    session_stop();
    ck_assert_int_ne(kill(builder, 0), 0);
}
END_TEST

START_TEST(a_plan_is_built_together_while_other_clients_are_served)
{
    start("wait");
    assert_eval("arange(3) * 3", "[0, 3, 6]");
    gpuc_connection *other = session_connect();
    gpuc_job *job = submit(other, "arange(2) + 1; arange(3) - 1; arange(4) & 1");
    pid_t builder = stop_a_builder();
    assert_eventually(counter("kernel_compiles") == 4);
    assert_eval("arange(3) * 4", "[0, 4, 8]");
    ck_assert_uint_gt(counter("builds_waiting"), 0);

    /* What a builder leaves undone is done at the launch. */
    ck_assert_int_eq(kill(builder, SIGKILL), 0);
    assert_ok(gpuc_job_wait(job, -1, &session.err));
    ck_assert_uint_eq(counter("steps_fused"), 5);
    gpuc_job_free(job);
    gpuc_disconnect(other);
    session_stop();
}
END_TEST

static gpuc_warm_progress warm(gpuc_connection *conn)
{
    gpuc_warm_progress progress;
    assert_ok(gpuc_warm(conn, NULL, &progress, &session.err));
    return progress;
}

/* With a driver that only pretends to compile, since the real one takes minutes. */
static void start_pretending(const char *warms)
{
    const char *asan = getenv("ASAN_OPTIONS");
    setenv("ASAN_OPTIONS", test_format("verify_asan_link_order=0:%s", asan ? asan : ""), 1);
    setenv("LD_PRELOAD", NULL_OPENCL, 1);
    setenv("GPUC_NULL_DEVICE", "gpu", 1);
    session_start(
        ARGS("--self-test=no", "--compile=background", warms, "--cache-dir", temp_path("kernels")));
    unsetenv("LD_PRELOAD");
}

START_TEST(spaces_build_each_general_program_once_and_share_nothing_else)
{
    start_pretending("--warm=no");
    gpuc_connection *first = session.conn;
    setenv("GPUC_SPACE", "second", 1);
    session.conn = session_connect();
    ck_assert(!warm(first).is_done && !warm(session.conn).is_done);
    assert_eventually(warm(first).is_done && warm(session.conn).is_done);
    gpuc_warm_progress progress = warm(first);
    ck_assert(progress.n_programs > 20 && progress.n_built == progress.n_programs);
    uint64_t n_compiles = counter("kernel_compiles");
    gpuc_disconnect(session.conn);
    session.conn = first;
    ck_assert_uint_eq(n_compiles + counter("kernel_compiles"), progress.n_programs);

    struct outcome outcome = GPUCLI("warm", "--json");
    assert_contains(outcome.out, test_format("%d", (int)progress.n_programs));
    assert_ok(eval_status("x = arange(3) * 3"));
    assert_eventually(count_files("kernels/*.program") == 1);
    ck_assert_uint_eq(count_files("kernels/general/*.program"), progress.n_programs);
    session_stop();

    start_pretending("--warm=yes");
    assert_eventually(counter("kernel_cache_hits") == progress.n_programs);
    ck_assert_uint_eq(counter("kernel_compiles"), 0);
    session_stop();
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("builds");
    TCase *tcase = tcase_create("builds");
    tcase_add_test(tcase, a_step_runs_general_until_its_fused_program_is_built);
    tcase_add_test(tcase, a_plan_is_built_together_while_other_clients_are_served);
    tcase_add_test(tcase, spaces_build_each_general_program_once_and_share_nothing_else);
    suite_add_tcase(suite, tcase);
    return suite;
}
