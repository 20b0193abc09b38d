/* relational/ called directly on the mock device, with no script. */

#include "relational/group.h"
#include "relational/join.h"
#include "request/run.h"
#include "support.h"
#include "tensor/filter.h"
#include "tensor/literal.h"
#include "tensor/move.h"

#define NULL_VALUE INT64_MIN
#define COLUMN(g, ...) \
    column_of(g, (const int64_t[]){__VA_ARGS__}, ARRAY_LEN(((const int64_t[]){__VA_ARGS__})))

static struct tensor column_of(struct graph *g, const int64_t *values, int count)
{
    struct object *items = GRAPH_NEW(g, struct object, count);
    for (int i = 0; i < count; i++)
        items[i] =
            values[i] == NULL_VALUE ? (struct object){OBJECT_NULL} : object_integer(values[i]);
    return object_to_tensor(g, object_list(OBJECT_LIST, items, count), "a column");
}

static const char *show_column(struct graph *g, struct tensor column)
{
    column = tensor_settle(g, column);
    const char *text = "";
    for (int64_t row = 0; row < tensor_size(column); row++) {
        struct tensor one = TENSOR_MOVE(g, column, node_slice, 0, row, 1, 1);
        struct node *nodes[] = {node_cast(g, tensor_data(one), TYPE_F64), tensor_mask(g, one)};
        union scalar read[2];
        graph_read(g, nodes, 2, read);
        text = test_format("%s%s%s", text, row ? " " : "",
                           read[1].i ? test_format("%g", read[0].f) : "null");
    }
    return text;
}

static const char *show_table(struct graph *g, struct table table)
{
    const char *text = "";
    for (int i = 0; i < table.n_columns; i++)
        text = test_format("%s%s%s: %s", text, i ? "; " : "", table.names[i],
                           show_column(g, table.columns[i]));
    return text;
}

static struct {
    struct engine engine;
    struct session session;
    void (*body)(struct graph *g, void *context);
    bool is_done;
} fixture;

static void check_success(void *context, struct request *request, const struct error *error)
{
    (void)context;
    (void)request;
    ck_assert_msg(!error, "%s", error_message(error));
}

static void run_request(void *context)
{
    struct request *request = request_begin(&fixture.session, check_success, NULL);
    struct graph g;
    struct run run;
    run_init(&run, &g, request);
    graph_init(&g, &run.runner, fixture.engine.devices, device_set_at(fixture.engine.devices, 0),
               request_error(request));
    graph_try(&g, fixture.body, context);
    graph_fini(&g);
    request_end(request);
    session_drain(&fixture.session);
    fixture.is_done = true;
}

static void wake_nobody(void *context)
{
    (void)context;
}

/* Runs `body` as one request, which must succeed, and polls in place of the daemon's loop. */
static void with_graph(void (*body)(struct graph *g, void *context), void *context)
{
    struct error err = {0};
    struct device_set *devices;
    const struct device_options options = {"mock", .wake = wake_nobody};
    ck_assert_int_eq(device_set_open(&options, &devices, &err), OK);
    ck_assert_int_eq(engine_init(&fixture.engine, devices, &err), OK);
    ck_assert_int_eq(session_init(&fixture.session, &fixture.engine, &err), OK);
    fixture.body = body;
    fixture.is_done = false;
    ck_assert(task_spawn(run_request, context));
    while (!fixture.is_done)
        if (!task_run_ready() && device_set_poll(devices) == 0)
            test_sleep_ms(1);
    session_fini(&fixture.session);
    engine_fini(&fixture.engine);
    device_set_close(devices);
    task_trim();
}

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
