/* The search of `gpucli tune`, against a pretend device whose times are a formula. */
#include <stdlib.h>

#include "cli/tune/search.h"
#include "support.h"

static const struct searched_setting KNOB = {"knob", ON_GPU, "map sum"};

static struct pretend {
    struct tune_trials trials;
    double (*seconds)(int64_t value, const char *workload);
    /* At this value, this workload gets that verdict from its check. */
    int64_t bad_value;
    const char *bad_workload;
    enum tune_verdict bad_verdict;
    int timings_left;
} pretend;

static gpuc_setting knob;
static struct tune_search search;
static struct failure err;

static gpuc_status check(struct tune_trials *trials, const gpuc_setting *settings,
                         const struct workload *workload, enum tune_verdict *verdict,
                         struct failure *failure)
{
    (void)trials, (void)failure;
    bool is_bad = pretend.bad_workload && settings->value == pretend.bad_value &&
                  strcmp(workload->name, pretend.bad_workload) == 0;
    *verdict = is_bad ? pretend.bad_verdict : VERDICT_KEPT;
    return GPUC_OK;
}

static gpuc_status time_it(struct tune_trials *trials, const gpuc_setting *settings,
                           const struct workload *workload, double *seconds,
                           struct failure *failure)
{
    (void)trials, (void)failure;
    *seconds = pretend.seconds(settings->value, workload->name);
    return pretend.timings_left-- > 0 ? GPUC_OK : GPUC_E_TIMEOUT;
}

static double best_at_16(int64_t value, const char *workload)
{
    return strcmp(workload, "sum") == 0 ? 10 + (double)llabs(value - 16) : 1;
}

static void setup(void)
{
    pretend = (struct pretend){{check, time_it}, best_at_16, .timings_left = 100000};
    knob = (gpuc_setting){"knob", 4, .lowest = 1, .highest = 256, .powers_of_two = true};
    search = (struct tune_search){&pretend.trials, &knob, 1};
}

static void teardown(void)
{
    free(search.attempts.data);
}

static const struct tune_attempt *attempt_at(int64_t value)
{
    const struct tune_attempt *attempts = (const void *)search.attempts.data;
    for (size_t i = 0; i < search.attempts.size / sizeof(*attempts); i++)
        if (attempts[i].to == value)
            return &attempts[i];
    return NULL;
}

static int64_t improve(void)
{
    ck_assert_int_eq(search_improve(&search, &KNOB, &err), GPUC_OK);
    return knob.value;
}

START_TEST(it_climbs_to_the_best_value_from_either_side)
{
    knob.value = _i ? 128 : 2;
    ck_assert_int_eq(improve(), 16);
    ck_assert_int_eq(attempt_at(16)->verdict, VERDICT_KEPT);
    ck_assert_str_eq(attempt_at(16)->workload, "sum");
    ck_assert_double_eq_tol(attempt_at(16)->speed, _i ? 2.6 : 1.8, 1e-9);
    ck_assert_int_eq(attempt_at(_i ? 8 : 32)->verdict, VERDICT_SLOWER);
}

START_TEST(it_stays_within_the_range)
{
    knob.highest = 8;
    ck_assert_int_eq(improve(), 8);
    ck_assert_ptr_null(attempt_at(16));
}

START_TEST(any_integer_moves_by_one_and_then_by_half)
{
    knob.powers_of_two = false;
    knob.value = 7;
    ck_assert_int_eq(improve(), 13);
    ck_assert(attempt_at(8) && attempt_at(9) && attempt_at(19));
}

START_TEST(a_faster_value_is_not_kept_if_any_workload_is_wrong_or_fails)
{
    pretend.bad_value = 16;
    pretend.bad_workload = _i % 2 ? "sum" : "sort";
    pretend.bad_verdict = _i / 2 ? VERDICT_WRONG : VERDICT_FAILED;
    ck_assert_int_eq(improve(), 8);
    ck_assert_int_eq(attempt_at(16)->verdict, pretend.bad_verdict);
    ck_assert_str_eq(attempt_at(16)->workload, pretend.bad_workload);
}

static double costs_the_sort(int64_t value, const char *workload)
{
    return strcmp(workload, "sort") == 0 && value > 4 ? 1.05 : best_at_16(value, workload);
}

START_TEST(a_value_that_slows_another_workload_is_not_kept)
{
    pretend.seconds = costs_the_sort;
    ck_assert_int_eq(improve(), 4);
    ck_assert_int_eq(attempt_at(8)->verdict, VERDICT_SLOWER);
    ck_assert_str_eq(attempt_at(8)->workload, "sort");
}

static double gains_a_hundredth(int64_t value, const char *workload)
{
    (void)workload;
    return value == 8 ? 0.99 : 1;
}

/* A tenth faster, but for one timing in three. */
static double gains_less_than_it_varies(int64_t value, const char *workload)
{
    static int n_calls;
    (void)workload;
    return value != 8 ? 1 : ++n_calls % 3 ? 0.9 : 1.1;
}

START_TEST(a_gain_within_the_noise_is_not_kept)
{
    pretend.seconds = _i ? gains_a_hundredth : gains_less_than_it_varies;
    ck_assert_int_eq(improve(), 4);
    ck_assert_int_eq(attempt_at(8)->verdict, VERDICT_NO_FASTER);
}

START_TEST(only_whole_trials_count_when_the_time_runs_out)
{
    for (int timings = 0; timings < 400; timings++) {
        teardown();
        setup();
        pretend.timings_left = timings;
        gpuc_status status = search_improve(&search, &KNOB, &err);
        ck_assert_int_eq(status, pretend.timings_left < 0 ? GPUC_E_TIMEOUT : GPUC_OK);
        ck_assert_int_eq(knob.value, attempt_at(16) ? 16 : attempt_at(8) ? 8 : 4);
    }
    ck_assert_int_eq(knob.value, 16);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("tune search");
    TCase *tests = tcase_create("search");
    tcase_add_checked_fixture(tests, setup, teardown);
    tcase_add_loop_test(tests, it_climbs_to_the_best_value_from_either_side, 0, 2);
    tcase_add_test(tests, it_stays_within_the_range);
    tcase_add_test(tests, any_integer_moves_by_one_and_then_by_half);
    tcase_add_loop_test(tests, a_faster_value_is_not_kept_if_any_workload_is_wrong_or_fails, 0, 4);
    tcase_add_test(tests, a_value_that_slows_another_workload_is_not_kept);
    tcase_add_loop_test(tests, a_gain_within_the_noise_is_not_kept, 0, 2);
    tcase_add_test(tests, only_whole_trials_count_when_the_time_runs_out);
    suite_add_tcase(suite, tests);
    return suite;
}
