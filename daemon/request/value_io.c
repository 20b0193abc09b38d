/* What uploads, downloads and moves do to each array of a value. */
#include "request/run.h"
#include "tensor/cast.h"
#include "tensor/decimal/decimal.h"
#include "tensor/move.h"
#include "tensor/object.h"
#include "tensor/texts.h"

struct value_io {
    struct graph graph;
    struct graph_run run;
    struct tensor (*apply)(struct value_io *io, struct tensor tensor);
    struct value *value, *result;
    struct flat_form form;
    struct error *fault;
    struct device *device;
    const char *column; /* the name of the one at hand; NULL for an array */
};

static void trace_change(struct graph *g, void *context)
{
    struct value_io *io = context;
    struct value plain = *io->value;
    plain.number.known = false;
    struct object object = object_from_value(g, &plain);
    if (object.kind == OBJECT_TENSOR) {
        object.tensor = io->apply(io, object.tensor);
    } else {
        struct tensor *columns = GRAPH_NEW(g, struct tensor, object.table.n_columns);
        for (int i = 0; i < object.table.n_columns; i++) {
            io->column = object.table.names[i];
            columns[i] = io->apply(io, object.table.columns[i]);
        }
        object.table.columns = columns;
    }
    struct node_list roots = {0};
    object_list_nodes(g, object, 0, &roots);
    g->runner->realize(g->runner, roots.items, roots.count, 0);
    io->result = object_to_value(g, object);
    io->result->kind = io->value->kind;
    io->result->model = model_ref(io->value->model);
    run_check(&io->run, request_hold(io->run.request, value_ref(io->result)));
}

static enum status change_arrays(struct request *request, struct value_io *io,
                                 struct value **result)
{
    struct error *err = request_error(request);
    if (value_array_count(io->value) == 0)
        return FAIL(err, E_TYPE, "this is %s, not an array or a table",
                    value_kind_phrase(io->value->kind));
    struct graph *g = &io->graph;
    run_init(&io->run, g, request);
    graph_init(g, &io->run.runner, request->session->engine->devices, value_device(io->value), err);
    enum status status = graph_try(g, trace_change, io);
    graph_fini(g);
    *result = io->result;
    return status;
}

/* Gives `value` back as it is, without a graph, unless `needs_work` holds for one of its arrays. */
static enum status
change_arrays_if(struct request *request, struct value_io *io, struct value **result,
                 bool (*needs_work)(const struct value_io *io, const struct array *array))
{
    int count = value_array_count(io->value);
    bool needed = count == 0 && !io->value->model;
    for (int i = 0; i < count; i++)
        needed |= needs_work(io, value_array_at(io->value, i));
    if (needed)
        return change_arrays(request, io, result);
    *result = io->value;
    return request_hold(request, value_ref(io->value));
}

static struct node *flat_rows(struct graph *g, struct node *node, int64_t first_row, int64_t n_rows)
{
    if (node->shape.rank == 0)
        return node;
    int64_t rows = node->shape.dims[0], first = MIN(MAX(first_row, 0), rows);
    return node_contiguous(g, node_slice(g, node, 0, first, MIN(MAX(n_rows, 0), rows - first), 1));
}

static struct tensor flatten(struct value_io *io, struct tensor tensor)
{
    struct graph *g = &io->graph;
    tensor = TENSOR_MOVE(g, tensor, flat_rows, io->form.first_row, io->form.n_rows);
    return texts_export(g, tensor, io->form.sorts_entries);
}

static bool needs_flattening(const struct value_io *io, const struct array *array)
{
    const struct shape *shape = &array->shape;
    for (int plane = 0; plane < dtype_plane_count(array->dtype); plane++)
        if (!layout_is_contiguous(&array->planes[plane].layout, shape))
            return true;
    return (array->dictionary && !io->value->number.known) ||
           (shape->rank > 0 && (io->form.first_row > 0 || io->form.n_rows < shape->dims[0])) ||
           (array->valid.buffer && !layout_is_contiguous(&array->valid.layout, shape));
}

enum status request_flatten(struct request *request, struct value *value, struct flat_form form,
                            struct value **flat)
{
    struct value_io io = {.apply = flatten, .value = value, .form = form};
    return change_arrays_if(request, &io, flat, needs_flattening);
}

static struct node *nonzero_bytes(struct graph *g, const struct node *bools)
{
    return node_cast(g, node_memory(g, TYPE_U8, &bools->shape, &bools->memory), TYPE_BOOL);
}

static struct node *checked_codes(struct graph *g, struct tensor tensor)
{
    struct node *codes = tensor_data(tensor);
    struct node *count = node_integer(g, TYPE_U32, tensor.dictionary->kept->facts.count);
    struct node *outside = node_binary(g, OP_LE, count, node_cast(g, codes, TYPE_U32));
    struct node *safe = node_select(g, outside, node_integer(g, TYPE_I32, 0), codes);
    return node_check(g, safe, node_both(g, outside, tensor.valid), E_RANGE,
                      "a str code is outside its dictionary");
}

static struct tensor checked_texts(struct value_io *io, struct tensor tensor)
{
    tensor.planes[0] = checked_codes(&io->graph, tensor);
    struct dictionary_fault fault = texts_admit(&io->graph, &tensor, io->value->number.known);
    if (fault.status != OK)
        run_check(&io->run, FAIL(io->fault, fault.status, "%s", fault.message));
    return tensor;
}

static const char *phrase_for_array(struct value_io *io)
{
    return io->column ? graph_printf(&io->graph, "column \"%s\"", io->column) : "the array";
}

static struct tensor sanitize(struct value_io *io, struct tensor tensor)
{
    struct graph *g = &io->graph;
    if (tensor.valid)
        tensor.valid = nonzero_bytes(g, tensor.valid);
    if (tensor.dtype.id == TYPE_BOOL)
        tensor.planes[0] = nonzero_bytes(g, tensor_data(tensor));
    if (tensor.dtype.id == TYPE_STR)
        tensor = checked_texts(io, tensor);
    if (tensor.dtype.id == TYPE_DECIMAL)
        return decimal_measure(g, tensor, phrase_for_array(io));
    if (tensor.dtype.id == TYPE_TIME)
        return time_check(
            g, tensor,
            graph_printf(g, "%s has a time that is not within a day", phrase_for_array(io)));
    return tensor;
}

static bool needs_sanitizing(const struct value_io *io, const struct array *array)
{
    (void)io;
    return array->valid.buffer || array->dtype.id == TYPE_BOOL || array->dtype.id == TYPE_STR ||
           array->dtype.id == TYPE_DECIMAL || array->dtype.id == TYPE_TIME;
}

enum status request_sanitize(struct request *request, struct value *value, struct value **clean,
                             struct error *fault)
{
    struct value_io io = {.apply = sanitize, .value = value, .fault = fault};
    TRY(change_arrays_if(request, &io, clean, needs_sanitizing));
    return fault->status;
}

static struct tensor copy_to(struct value_io *io, struct tensor tensor)
{
    return tensor_transfer(&io->graph, tensor, io->device);
}

enum status request_copy_to(struct request *request, struct value *value, struct device *device,
                            struct value **copy)
{
    struct value_io io = {.apply = copy_to, .value = value, .device = device};
    return change_arrays(request, &io, copy);
}
