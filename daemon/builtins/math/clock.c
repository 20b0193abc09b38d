/* Arithmetic on dates, timestamps, times and durations, and the functions that make the last two.
 * All are integers underneath, and their sums wrap as integers do. */
#include "builtins/math/clock.h"

#include "builtins/families.h"
#include "builtins/math/operands.h"
#include "tensor/calendar.h"
#include "tensor/cast.h"
#include "tensor/decimal/decimal.h"
#include "tensor/literal.h"
#include "tensor/promote.h"

static enum type type_of(struct graph *g, const struct builtin_call *call, int index)
{
    return object_dtype(g, call->args[index], call->builtin->name).id;
}

bool call_has_times(struct graph *g, const struct builtin_call *call, int count)
{
    for (int i = 0; i < count; i++)
        if (type_is_time(type_of(g, call, i)) || type_is_clock(type_of(g, call, i)))
            return true;
    return false;
}

static noreturn void fail_on_types(struct graph *g, const struct builtin_call *call,
                                   const char *reason)
{
    const char *name = call->builtin->name;
    graph_fail(g, E_TYPE, "%s does not take %s and %s: %s", name,
               dtype_name(object_dtype(g, call->args[0], name)).text,
               dtype_name(object_dtype(g, call->args[1], name)).text, reason);
}

/* The two arguments, each as its own type. */
static struct operands operands_as(struct graph *g, const struct builtin_call *call,
                                   enum type first, enum type second)
{
    struct tensor tensors[2];
    for (int i = 0; i < 2; i++)
        tensors_convert(g, &call->args[i], 1, dtype_of(i ? second : first), &tensors[i],
                        call->builtin->name);
    return operands_of(g, call->args, tensors, 2);
}

static struct object result_as(struct graph *g, const struct operands *operands, enum type type,
                               struct node *data)
{
    return operands_finish(g, operands,
                           (struct tensor){dtype_of(type), {data}, operands_valid(g, operands)});
}

static struct object calendar_difference(struct graph *g, const struct builtin_call *call)
{
    struct operands operands = call_operands(g, call, 2, call_type(g, call, 2, TYPE_NONE));
    for (int i = 0; i < 2; i++)
        operands.tensors[i].planes[0] = node_cast(g, tensor_data(operands.tensors[i]), TYPE_I64);
    return operands_result(g, &operands, operands_apply(g, &operands, OP_SUB));
}

/* The argument at `side` is a date or a timestamp. */
static struct object calendar_sum(struct graph *g, const struct builtin_call *call, enum op op,
                                  int side)
{
    enum type own = type_of(g, call, side), other = type_of(g, call, !side);
    if (op == OP_SUB && (type_is_time(other) || other == TYPE_STR))
        return calendar_difference(g, call);
    bool is_count = other == TYPE_NONE || type_is_integer(other);
    bool is_span =
        other == TYPE_DURATION || (other == TYPE_TIME && own == TYPE_DATE && op == OP_ADD);
    if ((!is_count && !is_span) || (op == OP_SUB && side == 1))
        fail_on_types(g, call,
                      graph_printf(g, "a %s moves by an integer number of %s, or by a duration",
                                   type_name(own), own == TYPE_DATE ? "days" : "microseconds"));
    struct operands operands = is_count ? call_operands(g, call, 2, type_storage(own))
                               : side   ? operands_as(g, call, other, TYPE_TIMESTAMP)
                                        : operands_as(g, call, TYPE_TIMESTAMP, other);
    return result_as(g, &operands, is_count ? own : TYPE_TIMESTAMP,
                     operands_apply(g, &operands, op));
}

/* A written text or null is of the other operand's type, but a time is only added to a duration. */
static enum type clock_type(struct graph *g, const struct builtin_call *call, enum op op, int side)
{
    enum type type = type_of(g, call, side);
    if (type != TYPE_NONE && call->args[side].kind != OBJECT_STRING)
        return type;
    return op == OP_ADD ? TYPE_DURATION : type_of(g, call, !side);
}

static struct object clock_sum(struct graph *g, const struct builtin_call *call, enum op op)
{
    enum type a = clock_type(g, call, op, 0), b = clock_type(g, call, op, 1);
    if (!type_is_clock(a) || !type_is_clock(b))
        fail_on_types(g, call, "make a duration of a number with duration(seconds=x)");
    if (b == TYPE_TIME && (a == TYPE_TIME) == (op == OP_ADD))
        fail_on_types(g, call, "a time moves by a duration");
    struct operands operands = operands_as(g, call, a, b);
    if (a == b)
        return result_as(g, &operands, TYPE_DURATION, operands_apply(g, &operands, op));
    struct node **span = &operands.tensors[a == TYPE_TIME].planes[0];
    *span = time_of_day(g, *span);
    return result_as(g, &operands, TYPE_TIME, time_of_day(g, operands_apply(g, &operands, op)));
}

static struct node *checked_product(struct graph *g, const struct operands *operands)
{
    struct digits product = digits_multiply(g, decimal_digits(g, operands->tensors[0]),
                                            decimal_digits(g, operands->tensors[1]));
    struct tensor like = {.valid = operands_valid(g, operands), .keep = operands->keep};
    return decimal_check(g, like, node_cast(g, product.low, TYPE_I64),
                         digits_outside(g, product, INT64_MIN, INT64_MAX),
                         "the duration is too long");
}

/* A result with a fraction of a microsecond is rounded. */
static struct object scale_duration(struct graph *g, const struct builtin_call *call, enum op op,
                                    int side)
{
    enum type factor = type_of(g, call, !side);
    bool is_whole = op != OP_DIV && (type_is_integer(factor) || factor <= TYPE_BOOL);
    if (type_of(g, call, side) != TYPE_DURATION || (op != OP_MUL && side == 1) ||
        !(factor <= TYPE_F64 || factor == TYPE_DECIMAL) || op == OP_MOD ||
        (op == OP_FLOOR_DIV && !is_whole))
        fail_on_types(g, call,
                      "a duration is multiplied by a number, and divided by one or by a duration");
    struct operands operands = call_operands(g, call, 2, is_whole ? TYPE_I64 : TYPE_F64);
    if (op == OP_FLOOR_DIV)
        return result_as(g, &operands, TYPE_DURATION, operands_divide(g, &operands, op));
    if (is_whole)
        return result_as(g, &operands, TYPE_DURATION, checked_product(g, &operands));
    struct object result = operands_result(g, &operands, operands_apply(g, &operands, op));
    return object_tensor(duration_of_microseconds(g, result.tensor));
}

static struct object divide_durations(struct graph *g, const struct builtin_call *call, enum op op)
{
    struct operands operands = call_operands(g, call, 2, op == OP_DIV ? TYPE_F64 : TYPE_I64);
    if (op == OP_DIV)
        return operands_result(g, &operands, operands_apply(g, &operands, op));
    struct node *data = operands_divide(g, &operands, op);
    return result_as(g, &operands, op == OP_MOD ? TYPE_DURATION : TYPE_I64, data);
}

struct object time_arithmetic(struct graph *g, const struct builtin_call *call, enum op op)
{
    enum type a = type_of(g, call, 0), b = type_of(g, call, 1);
    if (op != OP_ADD && op != OP_SUB)
        return op != OP_MUL && a == TYPE_DURATION && b == TYPE_DURATION
                   ? divide_durations(g, call, op)
                   : scale_duration(g, call, op, a != TYPE_DURATION);
    if (type_is_time(a) || type_is_time(b))
        return calendar_sum(g, call, op, !type_is_time(a));
    return clock_sum(g, call, op);
}

static struct tensor converted(struct graph *g, const struct builtin_call *call, enum type type)
{
    const char *name = call->builtin->name;
    enum type from = type_of(g, call, 0);
    if (from == TYPE_BOOL || type_is_float(from) || from == TYPE_DECIMAL)
        graph_fail(g, E_TYPE, "%s needs text or an integer number of microseconds, not %s%s", name,
                   type_name(from), type == TYPE_TIME ? "" : "; write duration(seconds=x)");
    if (from == TYPE_TIMESTAMP)
        return tensor_cast(g, object_to_tensor(g, call->args[0], name), dtype_of(type), false);
    return object_to_tensor_as(g, call->args[0], dtype_of(type), name);
}

static struct object trace_time(struct graph *g, const struct builtin_call *call)
{
    return object_tensor(converted(g, call, TYPE_TIME));
}

static struct object apply(struct graph *g, const struct builtin_call *call, enum op op,
                           struct object a, struct object b)
{
    return time_arithmetic(g, &(struct builtin_call){call->builtin, (struct object[]){a, b}}, op);
}

static struct object trace_duration(struct graph *g, const struct builtin_call *call)
{
    static const int64_t units[] = {MICROSECONDS_PER_DAY, MICROSECONDS_PER_HOUR,
                                    MICROSECONDS_PER_HOUR / 60, MICROSECONDS_PER_HOUR / 3600};
    struct object total = call->args[0];
    if (total.kind != OBJECT_ABSENT)
        total = object_tensor(converted(g, call, TYPE_DURATION));
    for (size_t i = 0; i < ARRAY_LEN(units); i++) {
        if (call->args[1 + i].kind == OBJECT_ABSENT)
            continue;
        struct tensor unit = {dtype_of(TYPE_DURATION), {node_integer(g, TYPE_I64, units[i])}};
        struct object part = apply(g, call, OP_MUL, object_tensor(unit), call->args[1 + i]);
        total = total.kind == OBJECT_ABSENT ? part : apply(g, call, OP_ADD, total, part);
    }
    if (total.kind == OBJECT_ABSENT)
        graph_fail(g, E_INVALID, "duration needs a value, as in duration(hours=2)");
    return total;
}

const struct builtin clock_builtins[] = {
    {"time", "x", trace_time},
    {"duration", "x=, days=, hours=, minutes=, seconds=", trace_duration},
    {0},
};
