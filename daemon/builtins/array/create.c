/* Arrays made from values, a shape or a range. All but `array` are formulas of the position, so
 * they take no memory until something stores them. */
#include <inttypes.h>
#include <math.h>

#include "builtins/families.h"
#include "tensor/convert.h"
#include "tensor/filter.h"
#include "tensor/literal.h"
#include "tensor/move.h"
#include "tensor/promote.h"

static struct object created(struct graph *g, struct tensor tensor)
{
    for (int plane = 0; plane < dtype_plane_count(tensor.dtype); plane++)
        tensor.planes[plane] = node_pin(g, tensor.planes[plane], g->device);
    return object_tensor(tensor);
}

static struct object trace_array(struct graph *g, const struct builtin_call *call)
{
    struct dtype dtype = object_to_dtype(g, call->args[1], dtype_of(TYPE_NONE), "array's dtype");
    return created(g, dtype.id == TYPE_NONE
                          ? object_to_tensor(g, call->args[0], "array")
                          : object_to_tensor_as(g, call->args[0], dtype, "array"));
}

static struct object filled(struct graph *g, struct object sizes, struct tensor value)
{
    struct shape shape = object_to_shape(g, sizes, "the shape");
    value = tensor_settle(g, value);
    return created(g, TENSOR_MOVE(g, value, node_broadcast, &shape));
}

static struct object trace_constant(struct graph *g, const struct builtin_call *call)
{
    struct dtype dtype = object_to_dtype(g, call->args[1], dtype_of(TYPE_F32), "dtype");
    struct object value = object_integer(call->builtin->variant);
    if (dtype.id == TYPE_STR && value.integer == 0)
        value = (struct object){.kind = OBJECT_STRING, .string = ""};
    return filled(g, call->args[0], object_to_tensor_as(g, value, dtype, call->builtin->name));
}

static struct object trace_full(struct graph *g, const struct builtin_call *call)
{
    struct object value = call->args[1];
    struct dtype dtype = object_dtype(g, value, "full's value");
    if (dtype.id == TYPE_NONE || value.kind == OBJECT_FLOAT)
        dtype = dtype_of(TYPE_F32);
    dtype = object_to_dtype(g, call->args[2], dtype, "full's dtype");
    return filled(g, call->args[0], object_to_tensor_as(g, value, dtype, "full's value"));
}

static enum type plain_type(struct graph *g, const struct builtin_call *call, int at,
                            enum type fallback)
{
    struct dtype dtype = object_to_dtype(g, call->args[at], dtype_of(fallback), "dtype");
    dtype_require_plain(g, dtype, call->builtin->name);
    return dtype.id;
}

static struct node *positions(struct graph *g, double count)
{
    if (!(count <= (double)MAX_ELEMENTS))
        graph_fail(g, E_SHAPE, "a range of %g elements is too large", count);
    return node_iota(g, &(struct shape){1, {count > 0 ? (int64_t)count : 0}});
}

/* In f64 whatever the result's type, so that each element is rounded once. */
static struct node *real_steps(struct graph *g, struct node *index, double start, double step)
{
    struct node *offset =
        node_binary(g, OP_MUL, node_cast(g, index, TYPE_F64), node_real(g, TYPE_F64, step));
    return node_binary(g, OP_ADD, offset, node_real(g, TYPE_F64, start));
}

struct arange_bounds {
    struct object start, stop, step;
    bool from_zero_by_one; /* only the stop was given */
};

static struct arange_bounds range_of(struct graph *g, const struct object *args)
{
    bool given[] = {args[0].kind != OBJECT_ABSENT, args[1].kind != OBJECT_ABSENT,
                    args[2].kind != OBJECT_ABSENT};
    if (!given[0] && !given[1])
        graph_fail(g, E_INVALID, "arange needs a stop");
    struct arange_bounds range = {object_integer(0), .step = object_integer(1)};
    if (given[0] && given[1])
        range.start = object_to_number(g, args[0], "arange's start");
    range.stop = object_to_number(g, args[given[1]], "arange's stop");
    if (given[2])
        range.step = object_to_number(g, args[2], "arange's step");
    range.from_zero_by_one = given[0] != given[1] && !given[2];
    if (object_to_real(g, range.step, "arange's step") == 0)
        graph_fail(g, E_VALUE, "arange's step is zero");
    return range;
}

static struct node *real_range(struct graph *g, const struct arange_bounds *range)
{
    double start = object_to_real(g, range->start, "arange's start");
    double step = object_to_real(g, range->step, "arange's step");
    double count = ceil((object_to_real(g, range->stop, "arange's stop") - start) / step);
    if (isnan(count))
        graph_fail(g, E_VALUE, "arange's length is not a number");
    return real_steps(g, positions(g, count), start, step);
}

static struct node *integer_range(struct graph *g, const struct arange_bounds *range,
                                  enum type type)
{
    wide_int start = range->start.integer;
    wide_int step = range->step.integer;
    wide_int count = (range->stop.integer - start + step - (step > 0 ? 1 : -1)) / step;
    struct node *index = positions(g, (double)count);
    wide_int last = start + (count - 1) * step;
    enum type bounds = type_is_float(type) ? TYPE_I64 : type;
    if (count > 0 && !(type_holds_integer(bounds, start) && type_holds_integer(bounds, last)))
        graph_fail(g, E_VALUE, "arange's values are out of range for %s", type_name(bounds));
    if (range->from_zero_by_one)
        return index;
    return node_binary_int(g, OP_ADD, node_binary_int(g, OP_MUL, index, (int64_t)step),
                           (int64_t)start);
}

static struct object trace_arange(struct graph *g, const struct builtin_call *call)
{
    struct arange_bounds range = range_of(g, call->args);
    bool is_real = range.start.kind == OBJECT_FLOAT || range.stop.kind == OBJECT_FLOAT ||
                   range.step.kind == OBJECT_FLOAT;
    enum type type = plain_type(g, call, 3, is_real ? TYPE_F32 : TYPE_I64);
    struct node *values = is_real ? real_range(g, &range) : integer_range(g, &range, type);
    return created(g, tensor_of(node_cast(g, values, type)));
}

static int64_t integer_or(struct graph *g, struct object object, int64_t fallback, const char *what)
{
    return object.kind == OBJECT_ABSENT ? fallback : object_to_integer(g, object, what);
}

static struct object trace_linspace(struct graph *g, const struct builtin_call *call)
{
    double start = object_to_real(g, call->args[0], "linspace's start");
    double stop = object_to_real(g, call->args[1], "linspace's stop");
    int64_t count = integer_or(g, call->args[2], 50, "linspace's num");
    bool endpoint = object_to_bool(g, call->args[3], true, "linspace's endpoint");
    enum type type = plain_type(g, call, 4, TYPE_F32);
    if (count < 0)
        graph_fail(g, E_SHAPE, "linspace's num is negative: %" PRId64, count);
    int64_t steps = MAX(count - endpoint, 1);
    struct node *index = positions(g, (double)count);
    struct node *values = real_steps(g, index, start, (stop - start) / (double)steps);
    values = node_select(g, node_binary_int(g, OP_EQ, index, steps), node_real(g, TYPE_F64, stop),
                         values);
    if (type_is_integer(type))
        values = node_unary(g, OP_FLOOR, values);
    return created(g, tensor_of(node_cast(g, values, type)));
}

static struct object trace_eye(struct graph *g, const struct builtin_call *call)
{
    struct object sizes[] = {call->args[0], call->args[call->args[1].kind != OBJECT_ABSENT]};
    struct shape shape = object_to_shape(g, object_list(OBJECT_LIST, sizes, 2), "eye's size");
    struct node *diagonal =
        node_binary(g, OP_SUB, node_coordinate(g, &shape, 1), node_coordinate(g, &shape, 0));
    struct node *on_it =
        node_binary_int(g, OP_EQ, diagonal, integer_or(g, call->args[2], 0, "eye's k"));
    return created(g, tensor_of(node_cast(g, on_it, plain_type(g, call, 3, TYPE_F32))));
}

const struct builtin create_builtins[] = {
    {"array", "object, dtype=", trace_array},
    {"empty", "shape, dtype=", trace_constant, 0},
    {"zeros", "shape, dtype=", trace_constant, 0},
    {"ones", "shape, dtype=", trace_constant, 1},
    {"full", "shape, fill_value, dtype=", trace_full, .converts_numbers = true},
    {"arange", "start=, stop=, step=, dtype=", trace_arange},
    {"linspace", "start, stop, num=, endpoint=, dtype=", trace_linspace},
    {"eye", "N, M=, k=, dtype=", trace_eye},
    {0},
};
