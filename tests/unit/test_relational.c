/* relational/ called directly on the mock device, with no script. */

#include "device/device.h"
#include "relational/group.h"
#include "relational/join/join.h"
#include "support.h"
#include "tensor/filter.h"
#include "traced.h"

static void group_filtered_rows(struct graph *g, void *context)
{
    (void)context;
    struct tensor wanted =
        tensor_of(node_cast(g, tensor_data(COLUMN(g, 1, 1, 1, 1, 1, 0, 1)), TYPE_BOOL));
    struct tensor key = tensor_filter(g, COLUMN(g, 7, 3, NULL_VALUE, 7, 3, 5, 7), wanted);
    struct tensor x = tensor_filter(g, COLUMN(g, 1, 4, 9, 1, NULL_VALUE, 100, 10), wanted);
    const struct group_aggregate aggregates[] = {
        {GROUP_COUNT_ROWS},
        {GROUP_QUANTILE, x, .fraction = node_real(g, TYPE_F64, 0.75)},
        {GROUP_REDUCE, x, AGGREGATE_MEAN},
        {GROUP_COUNT_DISTINCT, x},
    };
    struct groups groups = group_rows(g, &key, 1, aggregates, ARRAY_LEN(aggregates));
    ck_assert_int_eq(groups.count, 3);
    const char *const expected[] = {"2 3 1", "4 5.5 9", "4 4 9", "1 2 1"};
    for (size_t i = 0; i < ARRAY_LEN(expected); i++)
        ck_assert_str_eq(show_column(g, groups.results[i]), expected[i]);
    ck_assert_str_eq(show_column(g, groups.keys[0]), "3 7 null");
    struct group_aggregate later = {GROUP_REDUCE, x, AGGREGATE_MAX};
    ck_assert_str_eq(show_column(g, groups_aggregate(g, &groups, &later)), "4 10 9");
}

START_TEST(groups_have_their_keys_in_order_and_each_aggregate)
{
    with_graph(group_filtered_rows, NULL);
}
END_TEST

/* The launches that grouping and then computing every result take. */
static uint64_t count_launches(struct graph *g, int n_aggregates)
{
    struct tensor key = COLUMN(g, 2, 1, 2, 4), x = COLUMN(g, 5, 6, 7, 8);
    const struct group_aggregate aggregates[] = {{GROUP_REDUCE, x, AGGREGATE_SUM},
                                                 {GROUP_REDUCE, x, AGGREGATE_MIN},
                                                 {GROUP_REDUCE, x, AGGREGATE_MAX},
                                                 {GROUP_COUNT_ROWS}};
    uint64_t before = device_stats(g->default_device).kernel_launches;
    struct groups groups = group_rows(g, &key, 1, aggregates, n_aggregates);
    struct node *total = tensor_data(groups.results[0]);
    for (int i = 1; i < n_aggregates; i++)
        total = node_binary(g, OP_ADD, total, tensor_data(groups.results[i]));
    total = node_reduce(g, REDUCE_SUM, total, NULL, 1);
    union scalar read;
    graph_read(g, &total, 1, &read);
    ck_assert_int_eq(read.i, n_aggregates == 1 ? 26 : 26 + 19 + 21 + 4);
    return device_stats(g->default_device).kernel_launches - before;
}

static void compare_launches(struct graph *g, void *context)
{
    (void)context;
    uint64_t for_one = count_launches(g, 1), for_four = count_launches(g, 4);
    ck_assert_uint_gt(for_one, 0);
    ck_assert_uint_eq(for_four, for_one);
}

START_TEST(more_reductions_take_no_more_passes)
{
    with_graph(compare_launches, NULL);
}
END_TEST

static struct join_case {
    enum join_kind kind;
    const char *expected;
} join_cases[] = {
    {JOIN_INNER, "k: 2 2 1; v: 10 10 40; v_r: 5 7 6"},
    {JOIN_LEFT, "k: 2 2 null 9 1; v: 10 10 20 30 40; v_r: 5 7 null null 6"},
    {JOIN_FULL, "k: 2 2 null 9 1 null; v: 10 10 20 30 40 null; v_r: 5 7 null null 6 8"},
    {JOIN_SEMI, "k: 2 1; v: 10 40"},
    {JOIN_ANTI, "k: null 9; v: 20 30"},
};

static void join_two_tables(struct graph *g, void *context)
{
    const struct join_case *join_case = context;
    static const char *const names[] = {"k", "v"};
    const struct tensor left[] = {COLUMN(g, 2, NULL_VALUE, 9, 1), COLUMN(g, 10, 20, 30, 40)};
    const struct tensor right[] = {COLUMN(g, 2, 1, 2, NULL_VALUE), COLUMN(g, 5, 6, 7, 8)};
    const struct join join = {.kind = join_case->kind,
                              .left = {2, names, left},
                              .right = {2, names, right},
                              .left_keys = {1, names, left},
                              .right_keys = {1, names, right}};
    ck_assert_str_eq(show_table(g, join_tables(g, &join, "_r")), join_case->expected);
    if (join.kind != JOIN_INNER)
        return;
    struct join_rows rows = join_pair_rows(g, &join);
    ck_assert_str_eq(show_column(g, tensor_of(rows.left)), "0 0 3");
    ck_assert_str_eq(show_column(g, tensor_of(rows.right)), "0 2 1");
}

START_TEST(each_kind_of_join_pairs_equal_keys_and_no_nulls)
{
    with_graph(join_two_tables, &join_cases[_i]);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("relational");
    TCase *tests = tcase_create("relational");
    tcase_add_test(tests, groups_have_their_keys_in_order_and_each_aggregate);
    tcase_add_test(tests, more_reductions_take_no_more_passes);
    tcase_add_loop_test(tests, each_kind_of_join_pairs_equal_keys_and_no_nulls, 0,
                        ARRAY_LEN(join_cases));
    suite_add_tcase(suite, tests);
    return suite;
}
