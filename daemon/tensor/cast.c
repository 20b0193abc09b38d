#include "tensor/cast.h"

#include <math.h>

#include "ops/scalar.h"
#include "tensor/calendar.h"
#include "tensor/decimal/cast.h"
#include "tensor/filter.h"
#include "tensor/tensor.h"
#include "tensor/text/functions.h"

/* The most days either side of 1970 that a timestamp reaches. */
#define TIMESTAMP_MAX_DAYS (INT64_MAX / MICROSECONDS_PER_DAY)

int type_digits(enum type type)
{
    static const int float_digits[] = {
        [TYPE_F16] = 11, [TYPE_BF16] = 8, [TYPE_F32] = 24, [TYPE_F64] = 53};
    if (type_is_float(type))
        return float_digits[type];
    return type == TYPE_BOOL ? 1 : 8 * (int)type_size(type) - type_is_signed(type);
}

static bool can_change(enum type from, enum type to)
{
    if (type_is_float(from))
        return !type_is_float(to);
    if (type_is_signed(from) && !type_is_signed(to) && !type_is_float(to))
        return true;
    return type_digits(from) > type_digits(to);
}

/* Where floats lie beyond an integer type. A round trip cannot tell: 2^63 saturates to the highest
 * i64, which rounds back to 2^63. */
static struct node *beyond(struct graph *g, struct node *real, enum type integer)
{
    if (type_size(real->type) < type_size(TYPE_F32))
        real = node_cast(g, real, TYPE_F32);
    struct node *lowest = node_integer(g, real->type, scalar_lowest(integer).i);
    struct node *limit = node_real(g, real->type, ldexp(1, type_digits(integer)));
    return node_binary(g, OP_OR, node_binary(g, OP_LT, real, lowest),
                       node_binary(g, OP_LE, limit, real));
}

static struct node *changed(struct graph *g, struct node *before, struct node *after)
{
    struct node *differs = node_binary(g, OP_NE, before, node_cast(g, after, before->type));
    if (type_is_float(before->type))
        return node_binary(g, OP_OR, differs, beyond(g, before, after->type));
    if (type_is_float(after->type))
        return node_binary(g, OP_OR, differs, beyond(g, after, before->type));
    if (type_is_signed(before->type) == type_is_signed(after->type))
        return differs;
    struct node *with_sign = type_is_signed(before->type) ? before : after;
    return node_binary(g, OP_OR, differs, node_binary_int(g, OP_LT, with_sign, 0));
}

/* Days out of a timestamp's reach become its ends, so they still compare in order. */
static struct node *days_to_microseconds(struct graph *g, struct node *days)
{
    days = node_binary_int(g, OP_MIN, days, TIMESTAMP_MAX_DAYS);
    days = node_binary_int(g, OP_MAX, days, -TIMESTAMP_MAX_DAYS);
    return node_binary_int(g, OP_MUL, node_cast(g, days, TYPE_I64), MICROSECONDS_PER_DAY);
}

static struct node *microseconds_to_days(struct graph *g, struct node *time)
{
    return node_cast(g, node_binary_int(g, OP_FLOOR_DIV, time, MICROSECONDS_PER_DAY), TYPE_I32);
}

static struct node *convert_time(struct graph *g, struct node *time)
{
    return time->type == type_storage(TYPE_DATE) ? days_to_microseconds(g, time)
                                                 : microseconds_to_days(g, time);
}

static struct tensor checked(struct graph *g, struct tensor result, struct node *bad,
                             const char *message)
{
    result.planes[0] =
        node_check(g, tensor_data(result), node_both(g, bad, result.valid), E_VALUE, message);
    return result;
}

struct node *time_of_day(struct graph *g, struct node *microseconds)
{
    return node_binary_int(g, OP_MOD, microseconds, MICROSECONDS_PER_DAY);
}

struct tensor time_check(struct graph *g, struct tensor time, const char *message)
{
    struct node *day = node_integer(g, TYPE_U64, MICROSECONDS_PER_DAY);
    return checked(g, time, node_binary(g, OP_LT, day, node_cast(g, tensor_data(time), TYPE_U64)),
                   message);
}

struct tensor duration_of_microseconds(struct graph *g, struct tensor count)
{
    if (type_is_float(count.dtype.id)) {
        count = tensor_settle(g, count);
        struct node *whole = node_unary(g, OP_ROUND, tensor_data(count));
        count.planes[0] = node_cast(g, whole, TYPE_I64);
        count = checked(g, count, changed(g, whole, tensor_data(count)),
                        "the duration is too long, or is not a number");
    }
    count.dtype = dtype_of(TYPE_DURATION);
    return count;
}

static bool has_cast(enum type from, enum type to)
{
    if (from == TYPE_STR || to == TYPE_STR || from == TYPE_NONE || to == TYPE_NONE)
        return false;
    if (type_is_plain(from) || type_is_plain(to) || (from == TYPE_TIMESTAMP && to == TYPE_TIME))
        return true;
    return type_is_time(from) == type_is_time(to) && type_is_clock(from) == type_is_clock(to);
}

static struct tensor cast_to_time(struct graph *g, struct tensor tensor, bool safe)
{
    const char *from = type_name(tensor.dtype.id);
    tensor = tensor_cast(g, safe ? tensor_settle(g, tensor) : tensor, dtype_of(TYPE_I64), safe);
    tensor.dtype = dtype_of(TYPE_TIME);
    if (!safe)
        return tensor_with_data(tensor, time_of_day(g, tensor_data(tensor)), tensor.valid);
    return time_check(g, tensor,
                      graph_printf(g,
                                   "the cast from %s to time would drop whole days; to allow "
                                   "that, write cast(x, time, safe=false)",
                                   from));
}

struct tensor tensor_cast(struct graph *g, struct tensor tensor, struct dtype dtype, bool safe)
{
    enum type to = dtype.id;
    if (tensor.dtype.id == TYPE_STR && type_is_time(to))
        tensor = text_parse(g, tensor, dtype_of(TYPE_TIMESTAMP), true);
    if (tensor.dtype.id == TYPE_STR && type_is_clock(to))
        return text_parse(g, tensor, dtype, true);
    enum type from = tensor.dtype.id;
    if (dtype_equal(tensor.dtype, dtype))
        return tensor;
    if (!has_cast(from, to))
        graph_fail(g, E_TYPE, "there is no cast from %s to %s", dtype_name(tensor.dtype).text,
                   dtype_name(dtype).text);
    if (from == TYPE_DECIMAL || to == TYPE_DECIMAL)
        return decimal_cast(g, tensor, dtype, safe);
    if (to == TYPE_TIME)
        return cast_to_time(g, tensor, safe);
    bool times = type_is_time(from) && type_is_time(to);
    bool check = safe && (times || can_change(type_storage(from), type_storage(to)));
    if (check)
        tensor = tensor_settle(g, tensor);
    struct node *before = tensor_data(tensor);
    tensor.dtype = dtype;
    tensor.planes[0] = times ? convert_time(g, before) : node_cast(g, before, type_storage(to));
    if (!check)
        return tensor;
    struct node *bad = times ? node_binary(g, OP_NE, before, convert_time(g, tensor_data(tensor)))
                             : changed(g, before, tensor_data(tensor));
    return checked(
        g, tensor, bad,
        graph_printf(g,
                     "the cast from %s to %s would change the value; to allow that, write "
                     "cast(x, %s, safe=false), or in Python give astype safe=False",
                     type_name(from), type_name(to), type_name(to)));
}

bool types_meet_as_integers(enum type a, enum type b)
{
    return type_is_plain(a) && type_is_plain(b) && !(type_is_float(a) && type_is_float(b));
}

struct tensor tensor_cast_or_null(struct graph *g, struct tensor tensor, struct dtype dtype)
{
    struct tensor result = tensor_cast(g, tensor, dtype, false);
    if (!can_change(tensor.dtype.id, dtype.id))
        return result;
    struct node *lost = changed(g, tensor_data(tensor), tensor_data(result));
    return tensor_with_valid(result, node_both(g, tensor.valid, node_unary(g, OP_NOT, lost)));
}

const char *cast_advice(struct graph *g, struct dtype from, struct dtype to)
{
    if (dtype_equal(from, to) || !has_cast(from.id, to.id))
        return "";
    return graph_printf(g, "; convert it with cast(x, %s)", dtype_name(to).text);
}
