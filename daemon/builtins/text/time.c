/* Dates and timestamps: making them, their calendar fields, and their sums and differences. The
 * calendar is the Gregorian one, extended to every day that the types can hold. */
#include "builtins/families.h"
#include "builtins/math/operands.h"
#include "ir/constant_fold.h"
#include "tensor/calendar.h"
#include "tensor/cast.h"
#include "tensor/literal.h"

enum {
    DAYS_PER_400_YEARS = 146097,
    DAYS_PER_4_YEARS = 1461,
    DAYS_PER_5_MONTHS = 153,       /* March to July, and again August to December */
    DAYS_FROM_MARCH_OF_0 = 719468, /* to 1970-01-01 */
    /* Enough to put the earliest date after the year 0, so that no division meets a negative. */
    SHIFT_400_YEARS = 14700,
    WEEKDAY_OF_EPOCH = 3,
};

enum field {
    FIELD_YEAR,
    FIELD_MONTH,
    FIELD_DAY,
    FIELD_WEEKDAY,
    FIELD_HOUR,
};

static struct object time_difference(struct graph *g, const struct builtin_call *call)
{
    struct operands operands = call_operands(g, call, 2, call_type(g, call, 2, TYPE_NONE));
    for (int i = 0; i < 2; i++)
        operands.tensors[i].planes[0] = node_cast(g, tensor_data(operands.tensors[i]), TYPE_I64);
    return operands_result(g, &operands, operands_apply(g, &operands, OP_SUB));
}

struct object time_arithmetic(struct graph *g, const struct builtin_call *call, enum op op)
{
    const char *name = call->builtin->name;
    enum type types[] = {object_dtype(g, call->args[0], name).id,
                         object_dtype(g, call->args[1], name).id};
    int side = type_is_time(types[0]) ? 0 : 1;
    enum type other = types[!side];
    bool is_count = other == TYPE_NONE || type_is_integer(other);
    if (op == OP_SUB && (type_is_time(other) || other == TYPE_STR))
        return time_difference(g, call);
    if (!is_count || (op == OP_SUB && side == 1))
        graph_fail(g, E_TYPE, "%s does not take %s and %s: a %s moves by an integer number of %s",
                   name, type_name(types[0]), type_name(types[1]), type_name(types[side]),
                   types[side] == TYPE_DATE ? "days" : "microseconds");
    struct operands operands = call_operands(g, call, 2, type_storage(types[side]));
    struct tensor result = {.dtype = dtype_of(types[side]),
                            .planes = {operands_apply(g, &operands, op)}};
    result.valid = operands_valid(g, &operands);
    return operands_finish(g, &operands, result);
}

static struct object trace_convert(struct graph *g, const struct builtin_call *call)
{
    enum type type = call->builtin->variant;
    const char *name = call->builtin->name;
    struct object x = call->args[0];
    enum type from = object_dtype(g, x, name).id;
    if (from == TYPE_BOOL || type_is_float(from))
        graph_fail(g, E_TYPE, "%s needs text, a date, a timestamp or an integer, not %s", name,
                   type_name(from));
    /* By way of a timestamp, so that `date` drops the time of day from any text. */
    if (from != TYPE_STR && from != TYPE_TIMESTAMP)
        return object_tensor(object_to_tensor_as(g, x, dtype_of(type), name));
    struct tensor time = tensor_cast(g, object_to_tensor_as(g, x, dtype_of(TYPE_TIMESTAMP), name),
                                     dtype_of(type), false);
    union scalar value;
    if (x.kind == OBJECT_STRING && node_fold(g, tensor_data(time), &value))
        time.planes[0] = node_scalar(g, tensor_data(time)->type, value);
    return object_tensor(time);
}

/* x * factor + offset. */
static struct node *affine(struct graph *g, struct node *x, int64_t factor, int64_t offset)
{
    return node_binary_int(g, OP_ADD, node_binary_int(g, OP_MUL, x, factor), offset);
}

/* Splits a count of days into whole periods, `parts` of which make `length` days, and leaves in
 * `days` those since the last one began. `lead` decides which periods get the odd days. */
static struct node *take_periods(struct graph *g, struct node **days, int parts, int lead,
                                 int length)
{
    struct node *scaled = affine(g, *days, parts, lead);
    struct node *rest = node_binary_int(g, OP_REMAINDER, scaled, length);
    *days = node_binary_int(g, OP_QUOTIENT, node_cast(g, rest, TYPE_I32), parts);
    return node_cast(g, node_binary_int(g, OP_QUOTIENT, scaled, length), TYPE_I32);
}

/* Years are counted from March, which puts each leap day at the end of every period. */
static struct node *calendar_field(struct graph *g, struct node *date, enum field field)
{
    struct node *days =
        node_binary_int(g, OP_ADD, node_cast(g, date, TYPE_I64),
                        DAYS_FROM_MARCH_OF_0 + (int64_t)SHIFT_400_YEARS * DAYS_PER_400_YEARS);
    struct node *centuries = take_periods(g, &days, 4, 3, DAYS_PER_400_YEARS);
    struct node *years = take_periods(g, &days, 4, 3, DAYS_PER_4_YEARS);
    struct node *months = take_periods(g, &days, 5, 2, DAYS_PER_5_MONTHS);
    if (field == FIELD_DAY)
        return node_binary_int(g, OP_ADD, days, 1);
    struct node *since_january = node_binary_int(g, OP_ADD, months, 2);
    if (field == FIELD_MONTH)
        return node_binary_int(g, OP_ADD, node_binary_int(g, OP_REMAINDER, since_january, 12), 1);
    years = node_binary(g, OP_ADD, years, node_binary_int(g, OP_QUOTIENT, since_january, 12));
    return node_binary(g, OP_ADD, years,
                       affine(g, centuries, 100, INT64_C(-400) * SHIFT_400_YEARS));
}

static struct node *field_of(struct graph *g, struct tensor time, enum field field)
{
    if (field == FIELD_HOUR) {
        struct node *microseconds =
            tensor_data(tensor_cast(g, time, dtype_of(TYPE_TIMESTAMP), false));
        struct node *of_day = node_binary_int(g, OP_MOD, microseconds, MICROSECONDS_PER_DAY);
        return node_binary_int(g, OP_QUOTIENT, of_day, MICROSECONDS_PER_HOUR);
    }
    struct node *date = tensor_data(tensor_cast(g, time, dtype_of(TYPE_DATE), false));
    if (field != FIELD_WEEKDAY)
        return calendar_field(g, date, field);
    struct node *days = node_binary_int(g, OP_ADD, node_cast(g, date, TYPE_I64), WEEKDAY_OF_EPOCH);
    return node_binary_int(g, OP_MOD, days, 7);
}

static struct object trace_field(struct graph *g, const struct builtin_call *call)
{
    enum type type = call_type(g, call, 1, TYPE_DATE);
    if (!type_is_time(type))
        graph_fail(g, E_TYPE, "%s needs a date or a timestamp, not %s", call->builtin->name,
                   type_name(type));
    struct operands operands = call_operands(g, call, 1, type);
    struct node *field = field_of(g, operands.tensors[0], call->builtin->variant);
    return operands_result(g, &operands, node_cast(g, field, TYPE_I32));
}

const struct builtin time_builtins[] = {
    {"date", "x", trace_convert, TYPE_DATE}, {"timestamp", "x", trace_convert, TYPE_TIMESTAMP},
    {"year", "x", trace_field, FIELD_YEAR},  {"month", "x", trace_field, FIELD_MONTH},
    {"day", "x", trace_field, FIELD_DAY},    {"weekday", "x", trace_field, FIELD_WEEKDAY},
    {"hour", "x", trace_field, FIELD_HOUR},  {0},
};
