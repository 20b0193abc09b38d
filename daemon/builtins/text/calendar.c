/* The arguments of the functions of the calendar, the clock and time zones. */
#include "builtins/families.h"
#include "builtins/math/operands.h"
#include "relational/zone_shift.h"
#include "tensor/convert.h"
#include "tensor/literal.h"
#include "tensor/time/civil.h"

/* The type of an argument that is a date, a timestamp or, if `takes_clock`, a time of day. */
static enum type time_type(struct graph *g, const struct builtin_call *call, int index,
                           bool takes_clock)
{
    const char *name = call->builtin->name;
    struct dtype dtype = object_dtype(g, call->args[index], name);
    if (dtype.id == TYPE_NONE)
        return TYPE_DATE;
    if (!type_is_time(dtype.id) && !(takes_clock && dtype.id == TYPE_TIME))
        graph_fail(g, E_TYPE, "%s needs a date or a timestamp, not %s", name,
                   dtype_name(dtype).text);
    return dtype.id;
}

/* Other values in the type of the first operand. */
static struct object moved_time(struct graph *g, const struct operands *operands, struct node *data)
{
    return operands_finish(
        g, operands, tensor_with_data(operands->tensors[0], data, operands_valid(g, operands)));
}

static struct object trace_field(struct graph *g, const struct builtin_call *call)
{
    enum time_field field = call->builtin->variant;
    struct operands operands =
        call_operands(g, call, 1, time_type(g, call, 0, field >= FIELD_HOUR));
    return operands_result(g, &operands, civil_field(g, operands.tensors[0], field));
}

static struct object trace_date_trunc(struct graph *g, const struct builtin_call *call)
{
    static const char *const units[] = {"year",        "quarter",     "month",  "week",
                                        "day",         "hour",        "minute", "second",
                                        "millisecond", "microsecond", NULL};
    if (call->args[1].kind == OBJECT_STRING && call->args[0].kind != OBJECT_STRING)
        graph_fail(g, E_TYPE, "date_trunc takes the unit first, as in date_trunc(\"month\", x)");
    enum time_unit unit = object_to_choice(g, call->args[0], units, "date_trunc's unit");
    struct tensor time = object_to_tensor_as(
        g, call->args[1], dtype_of(time_type(g, call, 1, unit >= UNIT_HOUR)), "date_trunc");
    struct operands operands = operands_of(g, &call->args[1], &time, 1);
    return moved_time(g, &operands, civil_truncate(g, time, unit));
}

static struct object trace_add_months(struct graph *g, const struct builtin_call *call)
{
    struct dtype count = object_dtype(g, call->args[1], "add_months");
    if (count.id != TYPE_NONE && !type_is_integer(count.id))
        graph_fail(g, E_TYPE, "add_months' n must be an integer, not %s", dtype_name(count).text);
    struct tensor tensors[2];
    tensors[0] =
        object_to_tensor_as(g, call->args[0], dtype_of(time_type(g, call, 0, false)), "add_months");
    tensors[1] = object_to_tensor_as(g, call->args[1], dtype_of(TYPE_I64), "add_months' n");
    struct operands operands = operands_of(g, call->args, tensors, 2);
    operands_settle(g, &operands);
    return moved_time(g, &operands,
                      civil_add_months(g, operands.tensors[0], tensor_data(operands.tensors[1]),
                                       operands_valid(g, &operands)));
}

static struct object trace_zone(struct graph *g, const struct builtin_call *call)
{
    time_type(g, call, 0, false);
    const char *zone =
        object_to_string(g, call->args[1], NULL, graph_printf(g, "%s's zone", call->builtin->name));
    struct operands operands = call_operands(g, call, 1, TYPE_TIMESTAMP);
    return moved_time(
        g, &operands,
        zone_shift(g, tensor_data(operands.tensors[0]), zone, call->builtin->variant));
}

const struct builtin calendar_builtins[] = {
    {"year", "x", trace_field, FIELD_YEAR},
    {"quarter", "x", trace_field, FIELD_QUARTER},
    {"month", "x", trace_field, FIELD_MONTH},
    {"week", "x", trace_field, FIELD_WEEK},
    {"day", "x", trace_field, FIELD_DAY},
    {"weekday", "x", trace_field, FIELD_WEEKDAY},
    {"hour", "x", trace_field, FIELD_HOUR},
    {"minute", "x", trace_field, FIELD_MINUTE},
    {"second", "x", trace_field, FIELD_SECOND},
    {"date_trunc", "unit, x", trace_date_trunc},
    {"add_months", "x, n", trace_add_months},
    {"to_zone", "x, zone", trace_zone, TO_ZONE},
    {"from_zone", "x, zone", trace_zone, FROM_ZONE},
    {0},
};
