#include "tensor/promote.h"

#include <string.h>

#include "tensor/calendar.h"
#include "tensor/cast.h"
#include "tensor/decimal/decimal.h"
#include "tensor/decimal/literal.h"
#include "tensor/literal.h"
#include "tensor/tensor.h"
#include "tensor/texts.h"

enum type type_float_for(enum type type)
{
    if (type_is_float(type))
        return type;
    if (type_size(type) == 1)
        return TYPE_F16;
    return type_size(type) == 2 ? TYPE_F32 : TYPE_F64;
}

static enum type wider(enum type a, enum type b)
{
    return type_size(a) >= type_size(b) ? a : b;
}

/* `low` comes before `high` in enum type. */
static enum type promote_plain(enum type low, enum type high)
{
    if (low == TYPE_BOOL)
        return high;
    if (low == TYPE_F16 && high == TYPE_BF16)
        return TYPE_F32;
    if (type_is_float(high))
        return wider(high, type_float_for(low));
    if (type_is_signed(low) == type_is_signed(high))
        return high;
    /* The signed type that holds an unsigned one is the next larger. */
    return high == TYPE_U64 ? TYPE_F64 : wider(low, TYPE_I16 + (high - TYPE_U8));
}

static bool is_number_type(enum type type)
{
    return type_is_plain(type) || type == TYPE_DECIMAL;
}

bool dtypes_have_common_type(struct dtype a, struct dtype b)
{
    return a.id == TYPE_NONE || b.id == TYPE_NONE || dtype_equal(a, b) ||
           (type_is_time(a.id) && type_is_time(b.id)) ||
           (is_number_type(a.id) && is_number_type(b.id));
}

struct dtype dtype_promote(struct graph *g, struct dtype a, struct dtype b)
{
    if (!dtypes_have_common_type(a, b))
        graph_fail(g, E_TYPE, "%s and %s have no common type", dtype_name(a).text,
                   dtype_name(b).text);
    struct dtype low = a.id < b.id ? a : b;
    struct dtype high = a.id < b.id ? b : a;
    if (high.id == TYPE_DECIMAL && low.id != TYPE_NONE)
        return type_is_float(low.id) ? dtype_of(TYPE_F64) : decimal_common_dtype(a, b);
    if (a.id == b.id || low.id == TYPE_NONE || !type_is_plain(high.id))
        return high;
    return dtype_of(promote_plain(low.id, high.id));
}

static const char *duration_advice(enum type a, enum type b)
{
    bool applies = (a == TYPE_DURATION && b == TYPE_I64) || (a == TYPE_I64 && b == TYPE_DURATION);
    return applies ? "; duration(x) converts microseconds, such as a difference of timestamps" : "";
}

static struct dtype meet(struct graph *g, struct dtype a, struct dtype b, const char *what)
{
    if (!dtypes_have_common_type(a, b))
        graph_fail(g, E_TYPE, "%s was given %s and %s, which have no common type%s", what,
                   dtype_name(a).text, dtype_name(b).text, duration_advice(a.id, b.id));
    return dtype_promote(g, a, b);
}

/* `number` is the type that a plain number has on its own. */
static struct dtype meet_number(struct graph *g, struct dtype dtype, enum type number,
                                const char *what)
{
    if (number != TYPE_NONE && dtype.id != TYPE_NONE && !type_is_plain(dtype.id))
        graph_fail(g, E_TYPE, "%s cannot combine %s with a number: they have no common type", what,
                   dtype_name(dtype).text);
    if (type_is_float(dtype.id) || (type_is_integer(dtype.id) && number != TYPE_F64))
        return dtype;
    return dtype_promote(g, dtype, dtype_of(number));
}

static bool has_time_of_day(struct object object)
{
    int64_t time;
    if (object.kind == OBJECT_STRING)
        return calendar_parse(object.string, strlen(object.string), &time) &&
               time % MICROSECONDS_PER_DAY != 0;
    for (int i = 0; object.kind == OBJECT_LIST && i < object.list.count; i++)
        if (has_time_of_day(object.list.items[i]))
            return true;
    return false;
}

static struct dtype common_with_decimals(struct graph *g, const struct object *operands, int count,
                                         const char *what)
{
    struct dtype dtype = dtype_of(TYPE_NONE);
    for (int i = 0; i < count; i++)
        dtype = meet(g, dtype, object_dtype_with_decimals(g, operands[i], what), what);
    return dtype;
}

struct dtype objects_common_dtype(struct graph *g, const struct object *operands, int count,
                                  const char *what)
{
    struct dtype dtype = dtype_of(TYPE_NONE);
    enum type number = TYPE_NONE;
    enum type written_time = TYPE_NONE; /* what strings would be if read as times */
    for (int i = 0; i < count; i++) {
        struct dtype own = object_dtype(g, operands[i], what);
        if (own.id == TYPE_DECIMAL)
            return common_with_decimals(g, operands, count, what);
        if (object_is_number(operands[i]))
            number = MAX(number, own.id);
        else if (own.id != TYPE_STR || operands[i].kind == OBJECT_TENSOR)
            dtype = meet(g, dtype, own, what);
        else if (written_time != TYPE_TIMESTAMP)
            written_time = has_time_of_day(operands[i]) ? TYPE_TIMESTAMP : TYPE_DATE;
    }
    if (written_time != TYPE_NONE && !type_is_clock(dtype.id))
        dtype = meet(g, dtype, dtype_of(type_is_time(dtype.id) ? written_time : TYPE_STR), what);
    return meet_number(g, dtype, number, what);
}

void tensors_convert(struct graph *g, const struct object *operands, int count, struct dtype dtype,
                     struct tensor *tensors, const char *what)
{
    for (int i = 0; i < count; i++) {
        struct object operand = operands[i];
        /* Unlike a plain number, a list of numbers is an array with a type of its own. */
        if (operand.kind == OBJECT_LIST && dtype.id != TYPE_DECIMAL &&
            type_is_plain(object_dtype(g, operand, what).id))
            operand = object_tensor(object_to_tensor(g, operand, what));
        tensors[i] = operand.kind == OBJECT_TENSOR ? tensor_cast(g, operand.tensor, dtype, false)
                                                   : object_to_tensor_as(g, operand, dtype, what);
    }
    if (dtype.id == TYPE_STR && count > 0)
        texts_unify(g, tensors, count);
}

struct dtype tensors_unify(struct graph *g, const struct object *operands, int count,
                           struct tensor *tensors, const char *what)
{
    struct dtype dtype = objects_common_dtype(g, operands, count, what);
    if (dtype.id == TYPE_NONE)
        dtype = dtype_of(TYPE_F64);
    tensors_convert(g, operands, count, dtype, tensors, what);
    return dtype;
}

void dtype_require_plain(struct graph *g, struct dtype dtype, const char *what)
{
    if (!type_is_plain(dtype.id))
        graph_fail(g, E_TYPE, "%s needs %s, not %s%s", what,
                   dtype.id == TYPE_DECIMAL ? "integers or floats" : "numbers",
                   dtype_name(dtype).text,
                   dtype.id == TYPE_DECIMAL ? cast_advice(g, dtype, dtype_of(TYPE_F64)) : "");
}

void tensor_require_plain(struct graph *g, struct tensor tensor, const char *what)
{
    dtype_require_plain(g, tensor.dtype, what);
}
