/* What becomes of the kernels that a daemon generates for the CPU's OpenCL device. */
#include <glob.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "session.h"

static void start(void)
{
    session_start(ARGS("--device", "cpu", "--cache-dir", temp_path("kernels")));
}

START_TEST(a_pipeline_seen_before_compiles_nothing_after_a_restart)
{
    start();
    assert_eval("sum(arange(100) * 3)", "14850");
    uint64_t n_programs = counter("kernel_compiles");
    ck_assert_uint_gt(n_programs, 0);
    session_stop();

    start();
    assert_eval("sum(arange(101) * 2)", "10100");
    ck_assert_uint_eq(counter("kernel_compiles"), 0);
    ck_assert_uint_eq(counter("kernel_cache_hits"), n_programs);
    session_stop();
}

static void assert_dumped(const char *pattern, const char *part)
{
    glob_t files;
    ck_assert_int_eq(glob(temp_path(pattern), 0, NULL, &files), 0);
    assert_contains(file_read(files.gl_pathv[0], NULL), part);
    globfree(&files);
}

START_TEST(sources_are_dumped_when_asked)
{
    ck_assert_int_eq(mkdir(temp_path("dump"), S_IRWXU), 0);
    ck_assert_int_eq(setenv("GPUC_DUMP_KERNELS", temp_path("dump"), true), 0);
    start();
    assert_eval("rasterize([[-1, -1, 0, 1], [3, -1, 0, 1], [-1, 3, 0, 1]], [[0, 1, 2]], 1, 1)[0]",
                "[[0]]");
    session_stop();
    assert_dumped("dump/map-*.cl", "kernel");
    assert_dumped("dump/rasterize-*.cl", "write_ids");
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("kernel cache");
    TCase *tcase = tcase_create("kernel cache");
    tcase_add_test(tcase, a_pipeline_seen_before_compiles_nothing_after_a_restart);
    tcase_add_test(tcase, sources_are_dumped_when_asked);
    suite_add_tcase(suite, tcase);
    return suite;
}
