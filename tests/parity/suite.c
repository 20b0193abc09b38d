/* Chooses the tests of a level, and deals them out among the shards. */
#include <stdio.h>
#include <stdlib.h>

#include "parity.h"

static const struct family *const families[] = {
    &elementwise_family, &create_family,     &shape_family,      &indexing_family, &reduce_family,
    &order_family,       &relational_family, &dictionary_family, &window_family,   &matmul_family,
    &attention_family,   &tensor_family,     &conv_family,       &image_family,    &text_family,
    &render_family,      &errors_family,     &decimals_family,
};

static const int n_random_cases[] = {[LEVEL_OCLGRIND] = 4, [LEVEL_QUICK] = 6, [LEVEL_FULL] = 160};

enum {
    MAX_TESTS = 4096,
    TIMEOUT_S = 600,
};

/* The tests that come from rows. */
static struct {
    const struct parity_case *row;
    gpuc_type type;
} row_tests[MAX_TESTS];
static int n_row_tests;

START_TEST(devices_are_of_the_kind_asked_for)
{
    size_t count;
    gpuc_device *devices = list_devices(&count);
    for (size_t i = 0; i < count; i++) {
        printf("Testing %s: %s (%s)\n", devices[i].name, devices[i].model, devices[i].driver);
        ck_assert_str_eq(devices[i].kind, settings.device_kind);
        if (settings.level == LEVEL_OCLGRIND)
            assert_contains(devices[i].model, "Oclgrind");
    }
    gpuc_list_free(devices);
}
END_TEST

START_TEST(case_agrees_with_the_mock)
{
    check_row(row_tests[_i].row, row_tests[_i].type);
}
END_TEST

START_TEST(random_pipeline_agrees_with_the_mock)
{
    struct parity_case row = random_case(_i);
    check_row(&row, row.inputs[0].type);
}
END_TEST

START_TEST(large_case_has_its_known_answer)
{
    for (size_t i = 0; i < n_session_targets; i++)
        large_case_check((size_t)_i, session_targets[i]);
}
END_TEST

START_TEST(functions_are_as_accurate_as_the_manual_says)
{
    for (size_t i = 0; i < n_session_targets; i++)
        accuracy_check((size_t)_i, session_targets[i]);
}
END_TEST

/* A TCase that exists only once it has a test, so that no daemon starts in vain. */
struct group {
    Suite *suite;
    const char *name;
    TCase *tests;
};

/* Groups are kept apart only when CK_RUN_CASE is to choose one. */
static struct group *group_to_run(struct group *group)
{
    static struct group all = {.name = "all"};
    all.suite = group->suite;
    return getenv("CK_RUN_CASE") ? group : &all;
}

static void group_add(struct group *group, const TTest *test, int index)
{
    group = group_to_run(group);
    if (!group->tests) {
        group->tests = tcase_create(group->name);
        tcase_set_timeout(group->tests, TIMEOUT_S);
        tcase_add_unchecked_fixture(group->tests, daemons_start, daemons_stop);
        tcase_add_checked_fixture(group->tests, connect_targets, disconnect_targets);
        suite_add_tcase(group->suite, group->tests);
    }
    tcase_add_loop_test(group->tests, test, index, index + 1);
}

static bool is_wanted(const char *name)
{
    for (const char *part = settings.only;; part++) {
        size_t length = strcspn(part, ",");
        if (memmem(name, strlen(name), part, length))
            return true;
        part += length;
        if (!*part)
            return false;
    }
}

static int shard_tests[MAX_SHARDS];

/* Every shard asks this of the same tests in the same order. Each goes to one with the fewest. */
static bool is_our_turn(void)
{
    int next = 0;
    for (int shard = 1; shard < settings.n_shards; shard++)
        if (shard_tests[shard] < shard_tests[next])
            next = shard;
    shard_tests[next]++;
    return next == settings.shard;
}

/* Compiling is most of a test's time, so the quick levels take one type in this many. */
static int type_stride(const struct parity_case *row)
{
    int n_types = __builtin_popcount(row->types);
    if (settings.level == LEVEL_FULL)
        return 1;
    return row->every_type && settings.level == LEVEL_QUICK ? MIN(n_types, 2) : n_types;
}

static void add_family(Suite *suite, const struct family *family)
{
    struct group group = {suite, family->name};
    for (size_t i = 0; i < family->n_cases; i++) {
        const struct parity_case *row = &family->cases[i];
        if ((row->full_only && settings.level != LEVEL_FULL) ||
            (row->tuning && strcmp(settings.device_kind, "gpu") != 0))
            continue;
        uint64_t place = settings.seed + 5 * i;
        for (gpuc_type type = GPUC_BOOL; row->types >> type; type++) {
            if (!(row->types & ONLY(type)) || place++ % (uint64_t)type_stride(row) != 0 ||
                !is_wanted(row->name) || !is_our_turn())
                continue;
            if (n_row_tests == MAX_TESTS)
                abort();
            row_tests[n_row_tests].row = row;
            row_tests[n_row_tests].type = type;
            group_add(&group, case_agrees_with_the_mock, n_row_tests++);
        }
    }
}

/* Compiling is most of its time, so a CPU's quick level takes one type. */
static void add_accuracy(Suite *suite)
{
    struct group group = {suite, "accuracy"};
    bool takes_all = settings.level == LEVEL_FULL || strcmp(settings.device_kind, "mock") == 0;
    for (size_t i = 0; i < n_accuracy_cases; i++)
        if ((takes_all || i == (settings.seed + 1) % n_accuracy_cases) && is_our_turn())
            group_add(&group, functions_are_as_accurate_as_the_manual_says, (int)i);
}

START_TEST(two_devices_give_the_loss_curve_of_one)
{
    device_pair_check();
}
END_TEST

START_TEST(two_spaces_spill_and_lose_nothing)
{
    spilling_check();
}
END_TEST

START_TEST(no_pipeline_needs_a_program_that_warm_did_not_build)
{
    closed_set_check();
}
END_TEST

START_TEST(a_step_with_no_room_for_plain_arrays_runs_fused_and_once)
{
    general_memory_check();
}
END_TEST

/* For a test that starts its own daemons. */
static void add_alone(Suite *suite, const char *name, const TTest *test)
{
    TCase *alone = tcase_create(name);
    tcase_set_timeout(alone, TIMEOUT_S);
    tcase_add_test(alone, test);
    suite_add_tcase(suite, alone);
}

START_TEST(tiers_join_rows_in_one_order)
{
    row_orders_check((size_t)_i);
}
END_TEST

static void add_row_orders(Suite *suite)
{
    TCase *tests = tcase_create("row_orders");
    tcase_set_timeout(tests, TIMEOUT_S);
    for (size_t i = 0; i < n_row_geometries; i++)
        if (row_geometry_is_wanted(i) && is_our_turn())
            tcase_add_loop_test(tests, tiers_join_rows_in_one_order, (int)i, (int)i + 1);
    suite_add_tcase(suite, tests);
}

static void add_general_tier(Suite *suite)
{
    if (is_wanted("closed_set") && is_our_turn())
        add_alone(suite, "closed set", no_pipeline_needs_a_program_that_warm_did_not_build);
    if (is_wanted("general_memory") && is_our_turn())
        add_alone(suite, "general memory",
                  a_step_with_no_room_for_plain_arrays_runs_fused_and_once);
}

/* The first shard takes them all, so that they need the device's memory one at a time. */
static void add_large(Suite *suite)
{
    struct group group = {suite, "large"};
    for (size_t i = 0; i < n_large_cases; i++) {
        if (!is_wanted(large_case_name(i)))
            continue;
        shard_tests[0]++;
        if (settings.shard == 0)
            group_add(&group, large_case_has_its_known_answer, (int)i);
    }
}

Suite *parity_suite(void)
{
    Suite *suite = suite_create("parity");
    struct group devices = {suite, "devices"}, random = {suite, "random"};
    if (settings.shard == 0)
        group_add(&devices, devices_are_of_the_kind_asked_for, 0);
    if (settings.level == LEVEL_FULL && strcmp(settings.device_kind, "mock") != 0)
        add_large(suite);
    if (settings.level != LEVEL_OCLGRIND && is_wanted("device_pair") && is_our_turn())
        add_alone(suite, "pair", two_devices_give_the_loss_curve_of_one);
    if (settings.level == LEVEL_FULL && is_wanted("spilling") && is_our_turn())
        add_alone(suite, "spilling", two_spaces_spill_and_lose_nothing);
    if (settings.level != LEVEL_OCLGRIND && is_wanted("accuracy"))
        add_accuracy(suite);
    if (is_wanted("row_orders"))
        add_row_orders(suite);
    for (size_t i = 0; i < ARRAY_LEN(families); i++)
        add_family(suite, families[i]);
    for (int i = 0; i < n_random_cases[settings.level]; i++)
        if (is_wanted("random_pipeline") && is_our_turn())
            group_add(&random, random_pipeline_agrees_with_the_mock, i);
    if (settings.level != LEVEL_OCLGRIND && settings.tiers != TIERS_FUSED &&
        strcmp(settings.device_kind, "mock") != 0)
        add_general_tier(suite);
    return suite;
}
