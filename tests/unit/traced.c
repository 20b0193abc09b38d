#include "traced.h"

#include "request/run.h"
#include "support.h"
#include "tensor/filter.h"
#include "tensor/literal.h"
#include "tensor/move.h"

struct tensor column_of(struct graph *g, const int64_t *values, int count)
{
    struct object *items = GRAPH_NEW(g, struct object, count);
    for (int i = 0; i < count; i++)
        items[i] =
            values[i] == NULL_VALUE ? (struct object){OBJECT_NULL} : object_integer(values[i]);
    return object_to_tensor(g, object_list(OBJECT_LIST, items, count), "a column");
}

const char *show_column(struct graph *g, struct tensor column)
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

const char *show_table(struct graph *g, struct table table)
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
    struct graph_run run;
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

void with_graph(void (*body)(struct graph *g, void *context), void *context)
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
