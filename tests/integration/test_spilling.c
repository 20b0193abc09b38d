/* A device of 1 MiB that is asked to hold more. Each array here takes a quarter of it. */
#include <stdlib.h>

#include "answers.h"

enum {
    LENGTH = 32000,
    ARRAY_BYTES = LENGTH * 8,
};

static const char *const devices[] = {
    "mock",
#ifdef WITH_OPENCL
    "cpu",
#endif
};

static void start(const char *device, const char *spill_limit)
{
    session_start(ARGS("--device", device, "--memory-limit", "1M", "--spill-limit", spill_limit));
}

static const char *making(int number)
{
    return test_format("a%d = arange(%d) + %d", number, LENGTH, number);
}

static void make_arrays(int count)
{
    for (int i = 0; i < count; i++)
        eval(making(i));
}

static void assert_arrays_whole(int count)
{
    for (int i = 0; i < count; i++)
        assert_eval(test_format("sum(a%d)", i),
                    test_format("%d", LENGTH * (LENGTH - 1) / 2 + i * LENGTH));
}

START_TEST(more_than_fits_is_kept_and_comes_back)
{
    start(devices[_i], "16M");
    make_arrays(12);
    ck_assert_uint_eq(counter("bytes_resident") + counter("bytes_spilled"), 12UL * ARRAY_BYTES);
    assert_arrays_whole(12);
    ck_assert_uint_le(counter("bytes_peak"), 1 << 20);
    ck_assert_uint_ge(counter("unspills"), 8);
    for (int i = 0; i < 12; i++)
        assert_ok(gpuc_name_remove(session.conn, ARGS(test_format("a%d", i)), 1, &session.err));
    ck_assert_uint_eq(counter("bytes_spilled") + counter("bytes_resident"), 0);
}

START_TEST(the_least_recently_used_goes_first)
{
    start("mock", "16M");
    make_arrays(4);
    eval("sum(a0)");
    eval(making(4));
    eval("sum(a0); sum(a2); sum(a3)");
    ck_assert_uint_eq(counter("spills"), 1);
    ck_assert_uint_eq(counter("unspills"), 0);
    eval("sum(a1)");
    ck_assert_uint_eq(counter("unspills"), 1);
}

START_TEST(a_spilled_array_can_be_changed_and_appended_to)
{
    start("mock", "16M");
    make_arrays(8);
    eval("a0[1] = -5; a1 = concatenate([a1, array([7])])");
    for (int i = 2; i < 8; i++)
        eval(test_format("sum(a%d)", i));
    assert_eval("a0[:3]; a1[-2:]", "[0, -5, 2]; [32000, 7]");
}

START_TEST(a_download_or_a_save_leaves_it_on_the_host)
{
    start("mock", "16M");
    make_arrays(5);
    gpuc_value *value;
    assert_ok(gpuc_get(session.conn, "a0", NULL, &value, &session.err));
    for (int i = 0; i < LENGTH; i++)
        if (((const int64_t *)value->arrays->data)[i] != i)
            ck_abort_msg("element %d is wrong", i);
    gpuc_value_free(value);
    assert_ok(gpuc_save(session.conn, ARGS("a0"), 1, &session.err));
    ck_assert_uint_eq(counter("unspills"), 0);
    session_stop();
    start("mock", "16M");
    assert_arrays_whole(1);
}

START_TEST(a_step_that_cannot_fit_fails_and_loses_nothing)
{
    start("mock", "16M");
    make_arrays(4);
    assert_fails("a0 = zeros([1000000])", GPUC_E_MEMORY, "mock0 is out of memory");
    ck_assert_uint_eq(counter("spills"), 0);
    assert_fails("a0 = concatenate([a0, a1, a2, a3])", GPUC_E_MEMORY, "mock0 is out of memory");
    assert_arrays_whole(4);
}

/* Six columns, of which the device holds two. */
static void make_wide_table(void)
{
    eval("t = table(c0=arange(62500) % 5)");
    for (int i = 1; i < 6; i++)
        eval(test_format("t.c%d = arange(62500) * %d", i, i));
}

static const char *const too_wide[] = {
    "sum(t.c0); sum(t.c1); sum(t.c2); sum(t.c3)",
    "t[[1, 5]]",
    "sum(t.c0[:10] + t.c1[:10] + t.c2[:10])",
    "sum((t.c0 + t.c1 * t.c2 - t.c3 + t.c4 % 7 + t.c5) * (arange(62500) % 11))",
    "y = t.c1[::-1] + t.c2 + t.c3 * arange(62500); y[::6000]; sum(y)",
    "sum(t.c1[1:] - t.c1[:-1] + t.c2[1:] + t.c3[:-1])",
    "let i = [7, 62000]; t.c1[i] + t.c2[i] + t.c3[i] + t.c4[i]",
    "group_by(t.c0, a=sum(t.c1), b=max(t.c2), c=sum(t.c3 * t.c4 + t.c5), n=count())",
    "t[t.c1 < 3 and t.c2 + t.c3 >= 0]",
    "sum(t.c1[t.c2 > 9 and t.c3 % 2 == 0 and t.c4 > t.c5 // 2])",
    "sum(reshape(t.c1, [250, 250]) + reshape(t.c2, [250, 250]) + t.c3[:250], axis=0)[::50]",
    "reshape(t.c1[600:606], [2, 3]) @ reshape(t.c2[9:15] + t.c3[-6:], [3, 2])",
};

enum {
    N_TOO_WIDE = sizeof(too_wide) / sizeof(*too_wide)
};

START_TEST(work_is_split_to_fit_the_device)
{
    const char *expected[N_TOO_WIDE];
    session_start_mock();
    make_wide_table();
    for (int i = 0; i < N_TOO_WIDE; i++)
        expected[i] = eval(too_wide[i]);
    session_stop();
    start(devices[_i], "16M");
    make_wide_table();
    /* A real device compiles each step, so it takes those that go by windows. */
    for (int i = _i ? 2 : 0; i < (_i ? 5 : N_TOO_WIDE); i++)
        assert_eval(too_wide[i], expected[i]);
    assert_fails("t.c1 + t.c2 + t.c3 // (t.c4 - 4 * 50000)", GPUC_E_VALUE, "position 50000");
    ck_assert_uint_le(counter("bytes_peak"), 1 << 20);
}

START_TEST(a_slice_brings_back_only_itself)
{
    start("mock", "16M");
    make_wide_table();
    uint64_t unspills = counter("unspills");
    assert_eval("sum(t.c0[:10] + t.c1[40000:40010] + t.c2[-10:])", "1649955");
    ck_assert_uint_eq(counter("unspills"), unspills);
}

START_TEST(groups_are_found_where_a_key_and_a_column_do_not_fit_together)
{
    start("mock", "16M");
    eval("k = arange(65536) % 3");
    eval("v = arange(65536) * 1.0; v[40000] = nan");
    assert_eval("group_by(k, sum=sum(v), low=min(v), high=max(v), n=count())",
                "{key0: [0, 1, 2], sum: [715838805, nan, 715816960], low: [0, nan, 2], "
                "high: [65535, nan, 65534], n: [21846, 21845, 21845]}");
}

START_TEST(views_of_one_array_count_once)
{
    start("mock", "0");
    eval("x = arange(100000)");
    uint64_t launches = counter("kernel_launches");
    assert_eval("sum(x[2:] + x[:-2] - x[1:-1] * 2)", "0");
    ck_assert_uint_eq(counter("kernel_launches") - launches, 1);
}

START_TEST(a_full_host_refuses_more_but_still_swaps)
{
    start("mock", "520K");
    make_arrays(6);
    assert_fails(making(6), GPUC_E_MEMORY, "spill-limit of 520");
    assert_arrays_whole(6);
    ck_assert_uint_eq(counter("bytes_spilled"), 2UL * ARRAY_BYTES);
}

START_TEST(a_limit_of_0_turns_it_off)
{
    start("mock", "0");
    make_arrays(4);
    assert_fails(making(4), GPUC_E_MEMORY, "mock0 is out of memory");
    ck_assert_uint_eq(counter("spills"), 0);
}

START_TEST(a_driver_that_is_full_within_the_limit_gets_room_too)
{
    setenv("GPUC_MOCK_FAULT", "memory:2", 1);
    start("mock", "16M");
    unsetenv("GPUC_MOCK_FAULT");
    make_arrays(4);
    ck_assert_uint_eq(counter("spills"), 2);
    assert_eval("a0[-1]; a3[0]", "31999; 3");
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("spilling");
    TCase *tcase = tcase_create("spilling");
    tcase_add_checked_fixture(tcase, NULL, session_stop);
    tcase_add_loop_test(tcase, more_than_fits_is_kept_and_comes_back, 0,
                        sizeof(devices) / sizeof(*devices));
    tcase_add_test(tcase, the_least_recently_used_goes_first);
    tcase_add_test(tcase, a_spilled_array_can_be_changed_and_appended_to);
    tcase_add_test(tcase, a_download_or_a_save_leaves_it_on_the_host);
    tcase_add_test(tcase, a_step_that_cannot_fit_fails_and_loses_nothing);
    tcase_add_loop_test(tcase, work_is_split_to_fit_the_device, 0,
                        sizeof(devices) / sizeof(*devices));
    tcase_add_test(tcase, a_slice_brings_back_only_itself);
    tcase_add_test(tcase, groups_are_found_where_a_key_and_a_column_do_not_fit_together);
    tcase_add_test(tcase, views_of_one_array_count_once);
    tcase_add_test(tcase, a_full_host_refuses_more_but_still_swaps);
    tcase_add_test(tcase, a_limit_of_0_turns_it_off);
    tcase_add_test(tcase, a_driver_that_is_full_within_the_limit_gets_room_too);
    suite_add_tcase(suite, tcase);
    return suite;
}
