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
    assert_fails("a0 = a0 + a1 + a2 + a3", GPUC_E_MEMORY, "mock0 is out of memory");
    assert_arrays_whole(4);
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
    tcase_add_test(tcase, a_full_host_refuses_more_but_still_swaps);
    tcase_add_test(tcase, a_limit_of_0_turns_it_off);
    tcase_add_test(tcase, a_driver_that_is_full_within_the_limit_gets_room_too);
    suite_add_tcase(suite, tcase);
    return suite;
}
