/* A plan runs from flat arrays of inputs, after the graph that it was made from is gone. */
#include <stdlib.h>

#include "device_rig.h"
#include "ir/primitives.h"
#include "planner/stage_plan.h"
#include "request/execute.h"

enum {
    COUNT = 4
};

static const struct shape VECTOR_SHAPE = {1, {COUNT}};
static struct engine engine;
static struct session session;

/* All that is kept of a graph. */
static struct plan *plan;

static void setup(void)
{
    struct device_set *devices;
    struct error err = {0};
    struct device_options options = {.selection = "mock"};
    ck_assert_int_eq(device_set_open(&options, &devices, &err), OK);
    rig_start(devices);
    ck_assert_int_eq(engine_init(&engine, devices, &err), OK);
    ck_assert_int_eq(session_init(&session, &engine, &err), OK);
}

static void teardown(void)
{
    plan_unref(plan);
    session_fini(&session);
    engine_fini(&engine);
    assert_succeeds(submit(rig_job())); /* the device has then seen every buffer's release */
    rig_stop();
}

typedef struct node_list trace_fn(struct graph *g, struct node *x);

static void plan_trace(struct graph *g, void *context)
{
    trace_fn *const *trace = context;
    struct view view = {buffer_new(rig.device, sizeof(int64_t[COUNT])),
                        layout_contiguous(&VECTOR_SHAPE)};
    struct node *x = node_memory(g, TYPE_I64, &VECTOR_SHAPE, &view);
    buffer_unref(view.buffer);
    /* `x` stays unchanged, and nothing but the roots is kept. */
    struct stage stage = stage_collect(g, rig.device, (*trace)(g, x), x->id + 1);
    plan = plan_ref(plan_make(g, &stage));
}

/* Plans what `trace` makes of a vector, and frees the graph, with that vector's buffer. */
static void plan_once(trace_fn *trace)
{
    struct graph g;
    struct error err = {0};
    graph_init(&g, NULL, rig.set, NULL, &err);
    g.never_yields = true;
    ck_assert_int_eq(graph_try(&g, plan_trace, &trace), OK);
    graph_fini(&g);
}

static void assert_takes(int n_buffers, int n_host_data, int n_scalars, int n_checks)
{
    ck_assert_int_eq(plan->inputs[INPUT_BUFFER].count, n_buffers);
    ck_assert_int_eq(plan->inputs[INPUT_HOST_DATA].count, n_host_data);
    ck_assert_int_eq(plan->inputs[INPUT_SCALAR].count, n_scalars);
    ck_assert_int_eq(plan->inputs[INPUT_CHECK].count, n_checks);
}

static void on_request_done(void *context, struct request *request, const struct error *error)
{
    (void)request;
    *(struct ticket *)context = (struct ticket){
        .is_done = true,
        .status = error ? error->status : OK,
        .message = test_format("%s", error ? error_message(error) : ""),
    };
}

/* Queues the plan in a request of its own. Its one buffer input holds `x`. */
static struct ticket *queue_plan(const int64_t *x, struct plan_inputs inputs,
                                 struct binding *outputs)
{
    struct ticket *ticket = test_keep(calloc(1, sizeof(*ticket)));
    struct binding vector = {upload(x, COUNT * sizeof(*x))};
    struct request *request = request_begin(&session, on_request_done, ticket);
    inputs.buffers = &vector;
    struct plan_launch launch = {plan, rig.device, inputs};
    ck_assert_int_eq(request_queue_plan(request, &launch, outputs), OK);
    request_end(request);
    buffer_unref(vector.buffer);
    return ticket;
}

#define I64S(...) ((const int64_t[]){__VA_ARGS__})
#define SCALAR(value) (&(union scalar){.i = (value)})

/* Also drops the output. */
static void assert_output(struct binding output, const int64_t *expected, int count)
{
    ck_assert_uint_eq(output.buffer->capacity_bytes, (size_t)count * sizeof(*expected));
    int64_t *found = test_keep(malloc(output.buffer->capacity_bytes));
    download(output.buffer, found);
    for (int i = 0; i < count; i++)
        ck_assert_int_eq(found[output.offset + i], expected[i]);
    buffer_unref(output.buffer);
}

/* x * k, and its sum. */
static struct node_list scale_and_sum(struct graph *g, struct node *x)
{
    struct node_list roots = {0};
    struct node *scaled = node_binary_int(g, OP_MUL, x, 1000);
    struct node *sum = node_reduce(g, REDUCE_SUM, scaled, NULL, 1);
    VECTOR_PUSH(g, roots, scaled);
    VECTOR_PUSH(g, roots, node_unwrap(sum, rig.device));
    return roots;
}

START_TEST(each_run_has_its_own_buffers_and_scalars)
{
    plan_once(scale_and_sum);
    assert_takes(1, 0, 1, 0);
    ck_assert_int_eq(plan->outputs.count, 2);

    struct binding first[2], second[2];
    struct ticket *earlier =
        queue_plan(I64S(1, 2, 3, 4), (struct plan_inputs){.scalars = SCALAR(2)}, first);
    assert_succeeds(
        queue_plan(I64S(5, 6, 7, 8), (struct plan_inputs){.scalars = SCALAR(-3)}, second));
    assert_succeeds(earlier);
    assert_output(first[0], I64S(2, 4, 6, 8), COUNT);
    assert_output(first[1], I64S(20), 1);
    assert_output(second[0], I64S(-15, -18, -21, -24), COUNT);
    assert_output(second[1], I64S(-78), 1);
}
END_TEST

static struct node_list only(struct graph *g, struct node *root)
{
    struct node_list roots = {0};
    VECTOR_PUSH(g, roots, root);
    return roots;
}

static struct node_list add_host_data(struct graph *g, struct node *x)
{
    struct node *data = node_data(g, TYPE_I64, &VECTOR_SHAPE, GRAPH_NEW(g, int64_t, COUNT));
    return only(g, node_binary(g, OP_ADD, x, data));
}

START_TEST(host_data_is_an_input)
{
    plan_once(add_host_data);
    assert_takes(1, 1, 0, 0);
    ck_assert_int_eq(plan->outputs.count, 1);
    for (int64_t k = 10; k <= 20; k += 10) {
        struct binding output;
        const void *data = I64S(k, 2 * k, 3 * k, 4 * k);
        assert_succeeds(
            queue_plan(I64S(1, 2, 3, 4), (struct plan_inputs){.host_data = &data}, &output));
        assert_output(output, I64S(k + 1, 2 * k + 2, 3 * k + 3, 4 * k + 4), COUNT);
    }
}
END_TEST

/* x, with one element replaced by the sum of all. */
static struct node_list place_sum(struct graph *g, struct node *x)
{
    struct node *sum = node_reduce(g, REDUCE_SUM, x, NULL, 1);
    return only(g, node_place(g, x, sum, &(struct layout){.offset = 2, .strides = {1}}));
}

START_TEST(where_a_write_lands_is_a_scalar)
{
    plan_once(place_sum);
    assert_takes(1, 0, 1, 0);
    ck_assert_int_eq(plan->outputs.count, 1);
    struct binding output;
    assert_succeeds(
        queue_plan(I64S(1, 2, 3, 4), (struct plan_inputs){.scalars = SCALAR(0)}, &output));
    assert_output(output, I64S(10, 2, 3, 4), COUNT);
    assert_succeeds(
        queue_plan(I64S(5, 6, 7, 8), (struct plan_inputs){.scalars = SCALAR(3)}, &output));
    assert_output(output, I64S(5, 6, 7, 26), COUNT);
}
END_TEST

static struct node_list check_lower_bound(struct graph *g, struct node *x)
{
    struct node *bad = node_binary_int(g, OP_LT, x, 1000);
    return only(g, node_check(g, x, bad, E_VALUE, graph_printf(g, "as traced")));
}

START_TEST(a_failed_check_is_explained_from_the_inputs)
{
    plan_once(check_lower_bound);
    assert_takes(1, 0, 1, 1);
    ck_assert_int_eq(plan->outputs.count, 1);
    struct check_description check = {E_RANGE, "too small", .shape = VECTOR_SHAPE};
    struct plan_inputs inputs = {.scalars = SCALAR(3), .checks = &check};
    struct binding output;
    assert_ends_with(queue_plan(I64S(4, 3, 2, 1), inputs, &output), E_RANGE,
                     "too small at position 2");
    buffer_unref(output.buffer);

    inputs.scalars = SCALAR(1);
    assert_succeeds(queue_plan(I64S(4, 3, 2, 1), inputs, &output));
    assert_output(output, I64S(4, 3, 2, 1), COUNT);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("plan_binding");
    TCase *binding = tcase_create("binding");
    tcase_add_checked_fixture(binding, setup, teardown);
    tcase_add_test(binding, each_run_has_its_own_buffers_and_scalars);
    tcase_add_test(binding, host_data_is_an_input);
    tcase_add_test(binding, where_a_write_lands_is_a_scalar);
    tcase_add_test(binding, a_failed_check_is_explained_from_the_inputs);
    suite_add_tcase(suite, binding);
    return suite;
}
