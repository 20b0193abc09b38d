#include "builtins/table/window_call.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "builtins/families.h"
#include "builtins/table/grouped_call.h"
#include "relational/window/aggregate.h"
#include "tensor/calendar.h"
#include "tensor/cast.h"
#include "tensor/convert.h"
#include "tensor/decimal/literal.h"
#include "tensor/filter.h"
#include "tensor/literal.h"
#include "tensor/promote.h"

/* The variants that follow those of enum ranking. */
enum {
    FUNCTION_NTILE = RANKING_CUME_DIST + 1,
    FUNCTION_LAG,
    FUNCTION_LEAD,
};

/* The next whole number of `unit`s that lies inside the frame. */
static struct frame_bound bound_in_units(struct graph *g, wide_int offset, wide_int unit,
                                         bool is_from)
{
    wide_int rest = offset % unit;
    wide_int count = offset / unit + (is_from ? rest > 0 : -(rest < 0));
    if (wide_abs(count) > INT64_MAX)
        graph_fail(g, E_RANGE, "an offset in range= is too large; null stands for no bound");
    return (struct frame_bound){true, (int64_t)count};
}

static struct frame_bound read_decimal_distance(struct graph *g, int scale, struct object number,
                                                bool is_from)
{
    struct written_number offset = object_written(number);
    offset = written_rescale(offset, MAX(offset.scale, scale));
    if (!offset.is_known)
        graph_fail(g, E_VALUE, "an offset in range= must be a decimal, as its order key is");
    return bound_in_units(g, offset.digits, (wide_int)power_of_ten(offset.scale - scale), is_from);
}

static struct frame_bound read_duration(struct graph *g, struct dtype key, struct tensor duration,
                                        bool is_from)
{
    if (!type_is_time(key.id) && !type_is_clock(key.id))
        graph_fail(g, E_TYPE, "a duration in range= needs an order key that is a time, not %s",
                   dtype_name(key).text);
    struct object count = object_tensor(tensor_cast(g, duration, dtype_of(TYPE_I64), false));
    return bound_in_units(g, object_to_wide(g, count, "an offset in range="),
                          key.id == TYPE_DATE ? MICROSECONDS_PER_DAY : 1, is_from);
}

/* Between whole keys a fraction reaches no further than the whole number that it passes. */
static struct frame_bound read_distance(struct graph *g, struct tensor key, struct object given,
                                        bool is_from)
{
    enum type type = key.dtype.id;
    if (type == TYPE_STR || type == TYPE_BOOL)
        graph_fail(g, E_TYPE,
                   "an offset in range= needs an order key that is a number or a time, not %s",
                   dtype_name(key.dtype).text);
    struct object number = object_to_number(g, given, "an offset in range=");
    double real = object_to_real(g, number, "an offset in range=");
    if (!isfinite(real))
        graph_fail(g, E_VALUE, "an offset in range= must be finite; null stands for no bound");
    if (type_is_float(type))
        return (struct frame_bound){true, .real = real};
    if (type == TYPE_DECIMAL)
        return read_decimal_distance(g, key.dtype.scale, number, is_from);
    if (fabs(real) >= 0x1p63)
        graph_fail(g, E_RANGE, "the offset %g in range= is too large; null stands for no bound",
                   real);
    if (number.kind != OBJECT_FLOAT)
        return (struct frame_bound){true, (int64_t)number.integer};
    return (struct frame_bound){true, (int64_t)(is_from ? ceil(real) : floor(real))};
}

static struct frame_bound read_bound(struct graph *g, const struct window_keys *keys,
                                     enum frame_unit unit, struct object given, bool is_from)
{
    if (!object_is_given(given))
        return (struct frame_bound){0};
    if (unit == FRAME_ROWS)
        return (struct frame_bound){true, object_to_integer(g, given, "an offset in rows=")};
    bool is_duration = given.kind == OBJECT_TENSOR && given.tensor.dtype.id == TYPE_DURATION;
    if (!is_duration && object_to_real(g, given, "an offset in range=") == 0)
        return (struct frame_bound){true};
    if (keys->n_order != 1)
        graph_fail(g, E_INVALID, "an offset in range= needs one order key, but the window has %d",
                   keys->n_order);
    if (is_duration)
        return read_duration(g, keys->order[0].dtype, given.tensor, is_from);
    return read_distance(g, keys->order[0], given, is_from);
}

struct window_frame window_read_frame(struct graph *g, const struct window_keys *keys,
                                      struct object rows, struct object range,
                                      struct window_frame fallback)
{
    if (!object_is_given(rows) && !object_is_given(range))
        return fallback;
    if (object_is_given(rows) && object_is_given(range))
        graph_fail(g, E_INVALID, "a frame is either rows= or range=, not both");
    enum frame_unit unit = object_is_given(rows) ? FRAME_ROWS : FRAME_RANGE;
    const struct object *given = unit == FRAME_ROWS ? &rows : &range;
    struct list bounds = object_to_items(g, given);
    if (bounds.count != 2)
        graph_fail(g, E_INVALID, "%s= is [from, to], as in [-2, 0] or [null, 0], not %s",
                   unit == FRAME_ROWS ? "rows" : "range", object_describe(g, *given));
    return (struct window_frame){unit, read_bound(g, keys, unit, bounds.items[0], true),
                                 read_bound(g, keys, unit, bounds.items[1], false)};
}

/* Removes the keyword argument `name`, and gives it. */
static struct object take_argument(struct graph *g, struct call_arguments *arguments,
                                   const char *name)
{
    struct object taken = {OBJECT_ABSENT}, *objects = GRAPH_NEW(g, struct object, arguments->count);
    const char **names = GRAPH_NEW(g, const char *, arguments->count);
    int count = 0;
    for (int i = 0; i < arguments->count; i++) {
        names[count] = arguments->names ? arguments->names[i] : NULL;
        objects[count] = arguments->objects[i];
        if (names[count] && strcmp(names[count], name) == 0 && taken.kind == OBJECT_ABSENT)
            taken = objects[count];
        else
            count++;
    }
    *arguments = (struct call_arguments){count, objects, names};
    return taken;
}

static struct object trace_aggregate(struct trace *t, struct window_context *context,
                                     const struct grouped_function *function,
                                     struct call_arguments arguments)
{
    struct graph *g = &t->graph;
    struct object rows = take_argument(g, &arguments, "rows");
    struct object range = take_argument(g, &arguments, "range");
    struct window_frame frame =
        window_read_frame(g, &context->window.keys, rows, range, context->frame);
    struct grouped_call call = grouped_call_read(t, context->rows, function, arguments);
    return grouped_call_finish(g, &call,
                               window_aggregate(g, &context->window, frame, &call.aggregate));
}

/* Over the table's own order, which is its meaning elsewhere, it would be a wrong answer here. */
static struct object trace_cumsum(struct trace *t, struct window_context *context,
                                  struct call_arguments arguments)
{
    struct graph *g = &t->graph;
    if (arguments.count != 1)
        graph_fail(g, E_INVALID, "cumsum in a window takes only a column, and follows its order");
    struct grouped_call call =
        grouped_call_read(t, context->rows, call_find_grouped("sum", NULL, 0), arguments);
    const struct window_frame so_far = {FRAME_ROWS, .to = {.is_given = true}};
    struct tensor sums = window_aggregate(g, &context->window, so_far, &call.aggregate);
    return object_tensor(tensor_with_valid(sums, call.aggregate.values.valid));
}

static struct tensor trace_shift(struct graph *g, struct window_context *context,
                                 const struct builtin_call *call)
{
    const char *name = call->builtin->name;
    struct object operands[] = {call->args[0], call->args[2]};
    int count = object_is_given(operands[1]) ? 2 : 1;
    struct tensor tensors[2];
    tensors_unify(g, operands, count, tensors, name);
    for (int i = 0; i < count; i++) {
        tensors[i] = tensor_settle(g, tensors[i]);
        if (tensor_rank(tensors[i]) <= 1 && (i == 0 || tensor_rank(tensors[i]) == 1))
            tensors[i] = group_fit_values(g, context->rows, tensors[i], name);
    }
    if (tensor_shape(tensors[0])->dims[0] != tensor_size(context->rows))
        graph_fail(g, E_SHAPE, "%s's argument has %" PRId64 " rows, but the table has %" PRId64,
                   name, tensor_shape(tensors[0])->dims[0], tensor_size(context->rows));
    if (count == 2 && tensor_rank(tensors[1]) > 0 &&
        !shape_equal(tensor_shape(tensors[0]), tensor_shape(tensors[1])))
        graph_fail(g, E_SHAPE, "%s's default must be one value, or have the shape %s", name,
                   shape_text(tensor_shape(tensors[0])).text);
    int64_t offset = 1;
    if (object_is_given(call->args[1]))
        offset =
            MAX(-INT64_MAX, object_to_integer(g, call->args[1], graph_printf(g, "%s's n", name)));
    return window_shift(g, &context->window, tensors[0],
                        call->builtin->variant == FUNCTION_LAG ? -offset : offset,
                        count == 2 ? &tensors[1] : NULL);
}

static struct tensor trace_function_of_place(struct graph *g, struct window_context *context,
                                             const struct builtin_call *call)
{
    int variant = call->builtin->variant;
    if (variant < FUNCTION_NTILE)
        return window_ranking(g, &context->window, (enum ranking)variant);
    if (variant != FUNCTION_NTILE)
        return trace_shift(g, context, call);
    int64_t n_tiles = object_to_integer(g, call->args[0], "ntile's n");
    if (n_tiles < 1)
        graph_fail(g, E_VALUE, "ntile's n must be at least 1, not %" PRId64, n_tiles);
    return window_tile(g, &context->window, n_tiles);
}

static struct object trace_outside(struct graph *g, const struct builtin_call *call)
{
    graph_fail(g, E_INVALID, "%s belongs in a window, as in window(t, order=\"day\", x=%s(%s))",
               call->builtin->name, call->builtin->name, *call->builtin->params ? "..." : "");
}

bool window_call_trace(struct trace *t, struct window_context *context, const char *name,
                       struct call_arguments arguments, struct object *result)
{
    const struct grouped_function *aggregate =
        call_find_grouped(name, arguments.names, arguments.count);
    if (aggregate) {
        *result = trace_aggregate(t, context, aggregate, arguments);
        return true;
    }
    if (strcmp(name, "cumsum") == 0) {
        *result = trace_cumsum(t, context, arguments);
        return true;
    }
    const struct library_function *function = library_find(t->library, name);
    if (!function->builtin || function->builtin->trace != trace_outside)
        return false;
    struct builtin_call call = {function->builtin};
    arguments_match(&t->graph, name, &function->signature, arguments, &call);
    *result = object_tensor(trace_function_of_place(&t->graph, context, &call));
    return true;
}

const struct builtin window_function_builtins[] = {
    {"row_number", "", trace_outside, RANKING_ROW_NUMBER},
    {"rank", "", trace_outside, RANKING_RANK},
    {"dense_rank", "", trace_outside, RANKING_DENSE_RANK},
    {"percent_rank", "", trace_outside, RANKING_PERCENT_RANK},
    {"cume_dist", "", trace_outside, RANKING_CUME_DIST},
    {"ntile", "n", trace_outside, FUNCTION_NTILE},
    {"lag", "x, n=, default=", trace_outside, FUNCTION_LAG},
    {"lead", "x, n=, default=", trace_outside, FUNCTION_LEAD},
    {0},
};
