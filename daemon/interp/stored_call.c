#include "interp/stored_call.h"

#include <inttypes.h>
#include <string.h>

#include "interp/assignment.h"
#include "interp/expression.h"
#include "interp/statement.h"
#include "tensor/cast.h"
#include "tensor/filter.h"
#include "tensor/literal.h"
#include "tensor/move.h"

static const char *param_name(const struct script *script, const struct param *param)
{
    return script->symbols[param->symbol].name;
}

static struct object *match_arguments(struct graph *g, const struct call_frame *frame,
                                      struct call_arguments arguments)
{
    const struct function *function = script_function(frame->script);
    struct signature signature = {function->n_params, function->n_params,
                                  GRAPH_NEW(g, const char *, function->n_params),
                                  GRAPH_NEW(g, bool, function->n_params)};
    for (int i = 0; i < function->n_params; i++) {
        signature.names[i] = param_name(frame->script, &function->params[i]);
        signature.optional[i] = function->params[i].default_value != NULL;
    }
    struct builtin_call call = {0};
    arguments_match(g, frame->function, &signature, arguments, &call);
    return call.args;
}

static const char *declared_type(struct graph *g, const struct param *param, struct dtype dtype)
{
    const char *dims = "";
    for (int axis = 0; axis < param->rank; axis++) {
        int64_t size = param->dims[axis];
        dims = graph_printf(g, "%s%s%s", dims, axis ? ", " : "",
                            size == ANY_SIZE ? "?" : graph_printf(g, "%" PRId64, size));
    }
    return graph_printf(g, param->rank < 0 ? "%s" : "%s[%s]", dtype_name(dtype).text, dims);
}

static bool has_declared_shape(const struct param *param, const struct shape *shape)
{
    for (int axis = 0; axis < MIN(param->rank, shape->rank); axis++)
        if (param->dims[axis] != ANY_SIZE && param->dims[axis] != shape->dims[axis])
            return false;
    return param->rank < 0 || param->rank == shape->rank;
}

/* A model takes any floats for floats, and any integers that fit for integers. */
static struct tensor convert_input(struct graph *g, struct tensor tensor, struct dtype dtype)
{
    enum type from = tensor.dtype.id, to = dtype.id;
    bool is_alike = (type_is_float(from) && type_is_float(to)) ||
                    (type_is_integer(from) && type_is_integer(to));
    return is_alike ? tensor_cast(g, tensor, dtype, true) : tensor;
}

/* An array must have the declared type already; numbers and lists are given it. */
static struct object check_type(struct graph *g, const struct call_frame *frame,
                                const struct param *param, struct object object)
{
    struct dtype dtype = param->dtype;
    if (param->typed_like >= 0)
        dtype = object_to_tensor(g, frame->variables[param->typed_like].object, "dtype").dtype;
    if (dtype.id == TYPE_NONE || (dtype.id == TYPE_STR && object.kind == OBJECT_STRING))
        return object;
    const char *what =
        graph_printf(g, "%s's '%s'", frame->function, param_name(frame->script, param));
    struct tensor tensor = object_to_parameter(g, object, dtype, what);
    if (frame->model)
        tensor = convert_input(g, tensor, dtype);
    if (param->rank > 0 && param->dims[0] != ANY_SIZE)
        tensor = tensor_settle(g, tensor);
    bool has_shape = has_declared_shape(param, tensor_shape(tensor));
    bool has_type = dtype_equal(tensor.dtype, dtype);
    if (!has_type || !has_shape)
        graph_fail(g, has_type ? E_SHAPE : E_TYPE, "%s must be %s, not %s%s", what,
                   declared_type(g, param, dtype), object_describe(g, object_tensor(tensor)),
                   has_shape ? cast_advice(g, tensor.dtype, dtype) : "");
    return object_tensor(tensor);
}

/* The device of the object's first array that has one, or NULL. */
static struct device *object_device(struct graph *g, struct object object)
{
    struct node_list nodes = {0};
    object_list_nodes(g, object, 0, &nodes);
    for (int i = 0; i < nodes.count; i++)
        if (nodes.items[i]->device)
            return nodes.items[i]->device;
    return NULL;
}

/* Where the function's new arrays go: beside its arguments, unless its decorator says otherwise.
 * A decorator that gives only a kind accepts any device of that kind. */
static struct device *choose_device(struct graph *g, const struct function *function,
                                    const struct object *args)
{
    struct device *beside = NULL;
    for (int i = 0; i < function->n_params && !beside; i++)
        beside = object_device(g, args[i]);
    if (!function->device)
        return beside ? beside : g->device;
    struct device *named = graph_find_device(g, function->device);
    bool by_kind = strcmp(device_info(named)->name, function->device) != 0;
    return by_kind && beside && device_info(beside)->kind == device_info(named)->kind ? beside
                                                                                      : named;
}

static void require_device(struct graph *g, const struct call_frame *frame, struct device *device,
                           struct object object, const char *what)
{
    struct device *actual = object_device(g, object);
    if (actual && actual != device)
        graph_fail(g, E_DEVICE, "%s runs on %s, but %s is on %s; copy it with to(x, \"%s\")",
                   frame->function, device_info(device)->name, what, device_info(actual)->name,
                   device_info(device)->name);
}

static bool is_transfer(const struct node *node)
{
    while (node->label)
        node = node->inputs[0];
    return node->kind == NODE_TRANSFER;
}

static struct object pin_result(struct graph *g, const struct call_frame *frame,
                                struct object result)
{
    if (result.kind == OBJECT_RESULTS) {
        struct object *items = GRAPH_NEW(g, struct object, result.list.count);
        for (int i = 0; i < result.list.count; i++)
            items[i] = pin_result(g, frame, result.list.items[i]);
        result.list.items = items;
        return result;
    }
    if (result.kind != OBJECT_TENSOR && result.kind != OBJECT_TABLE) {
        result = object_tensor(object_to_tensor(g, result, "a result"));
    }
    if (result.kind == OBJECT_TENSOR)
        result.tensor = TENSOR_MOVE(g, result.tensor, node_pin, g->device);
    if (result.kind == OBJECT_TABLE || !is_transfer(result.tensor.planes[0]))
        require_device(g, frame, g->device, result, "a name that it uses");
    return result;
}

/* Checks the arguments while errors still point at the call. */
static void check_arguments(struct graph *g, const struct call_frame *frame, struct object *args,
                            struct device *device)
{
    const struct function *function = script_function(frame->script);
    for (int i = 0; i < function->n_params; i++) {
        const struct param *param = &function->params[i];
        if (args[i].kind == OBJECT_ABSENT)
            continue;
        if (function->device)
            require_device(g, frame, device, args[i],
                           graph_printf(g, "'%s'", param_name(frame->script, param)));
        if (param->typed_like < 0)
            args[i] = check_type(g, frame, param, args[i]);
    }
}

static struct object trace_body(struct trace *t, const struct function *function,
                                const struct object *args)
{
    struct site call_site = t->graph.site;
    for (int i = 0; i < function->n_params; i++) {
        const struct param *param = &function->params[i];
        struct object object = args[i];
        t->graph.site = call_site;
        if (object.kind == OBJECT_ABSENT)
            object =
                check_type(&t->graph, t->frame, param, trace_expression(t, param->default_value));
        else if (param->typed_like >= 0)
            object = check_type(&t->graph, t->frame, param, object);
        trace_let(t, param->symbol, object);
    }
    return trace_block_result(t, function->body);
}

static struct object trace_frame(struct trace *t, struct call_frame *frame,
                                 struct call_arguments arguments)
{
    struct graph *g = &t->graph;
    const struct function *function = script_function(frame->script);
    struct call_frame *caller = t->frame;
    frame->function = frame->script->symbols[function->symbol].name;
    struct object *args = match_arguments(g, frame, arguments);
    struct device *device = frame->in_prelude ? NULL : choose_device(g, function, args);
    check_arguments(g, frame, args, device);

    struct device *outer_device = g->device;
    struct site call_site = g->site;
    t->frame = frame;
    g->device = device;
    struct object result = trace_body(t, function, args);
    g->site = call_site;
    if (function->device)
        result = pin_result(g, frame, result);
    g->device = outer_device;
    t->frame = caller;
    return result;
}

struct object trace_call_stored(struct trace *t, struct script *script,
                                struct call_arguments arguments)
{
    return trace_frame(t, call_frame_new(t, script), arguments);
}

struct object trace_call_prelude(struct trace *t, struct script *script, const struct model *model,
                                 struct call_arguments arguments)
{
    struct call_frame *frame = call_frame_new(t, script);
    frame->in_prelude = true;
    frame->model = model;
    return trace_frame(t, frame, arguments);
}

/* Each weight starts as a variable of the model's function. */
struct object trace_call_model(struct trace *t, const struct value *model,
                               struct call_arguments arguments)
{
    struct call_frame *frame = call_frame_new(t, model->model->entry);
    frame->model = model->model;
    struct table weights = object_from_value(&t->graph, model).table;
    for (int i = 0; i < weights.n_columns; i++) {
        int symbol = script_find_symbol(frame->script, weights.names[i]);
        if (symbol >= 0)
            variable_set(t, &frame->variables[symbol], object_tensor(weights.columns[i]));
    }
    const struct interceptor *outer = t->interceptor;
    struct device *outer_device = t->graph.device;
    t->interceptor = NULL;
    if (weights.n_columns > 0)
        t->graph.device = value_device(model);
    struct object result = trace_frame(t, frame, arguments);
    t->graph.device = outer_device;
    t->interceptor = outer;
    return result;
}
