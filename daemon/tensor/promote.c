/* The common type of operands, by NumPy 2's rules: it depends on their types and never on their
 * values, and a plain number takes the type of the array that it meets. */
#include <string.h>

#include "tensor/calendar.h"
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

enum type type_promote(struct graph *g, enum type a, enum type b)
{
    enum type low = MIN(a, b);
    enum type high = MAX(a, b);
    if (low == high || low == TYPE_NONE || (type_is_time(low) && type_is_time(high)))
        return high;
    if (!type_is_plain(high))
        graph_fail(g, E_TYPE, "%s and %s have no common type", type_name(a), type_name(b));
    return promote_plain(low, high);
}

/* `number` is the type that a plain number has on its own. */
static enum type meet_number(struct graph *g, enum type type, enum type number)
{
    if (type_is_float(type) || (type_is_integer(type) && number != TYPE_F64))
        return type;
    return type_promote(g, type, number);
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

enum type objects_common_type(struct graph *g, const struct object *operands, int count,
                              const char *what)
{
    enum type type = TYPE_NONE;
    enum type number = TYPE_NONE;
    enum type written_time = TYPE_NONE; /* what strings would be if read as times */
    for (int i = 0; i < count; i++) {
        enum type own = object_type(g, operands[i], what);
        if (object_is_number(operands[i]))
            number = MAX(number, own);
        else if (own != TYPE_STR || operands[i].kind == OBJECT_TENSOR)
            type = type_promote(g, type, own);
        else if (written_time != TYPE_TIMESTAMP)
            written_time = has_time_of_day(operands[i]) ? TYPE_TIMESTAMP : TYPE_DATE;
    }
    if (written_time != TYPE_NONE)
        type = type_promote(g, type, type_is_time(type) ? written_time : TYPE_STR);
    return meet_number(g, type, number);
}

static void share_dictionary(struct graph *g, struct tensor *tensors, int count)
{
    struct dictionary *merged = tensors[0].dictionary;
    for (int i = 1; i < count; i++)
        merged = texts_merge(g, merged, tensors[i].dictionary);
    for (int i = 0; i < count; i++)
        tensors[i] = texts_recode(g, tensors[i], merged);
}

void tensors_convert(struct graph *g, const struct object *operands, int count, enum type type,
                     struct tensor *tensors, const char *what)
{
    for (int i = 0; i < count; i++) {
        struct object operand = operands[i];
        /* Unlike a plain number, a list of numbers is an array with a type of its own. */
        if (operand.kind == OBJECT_LIST && type_is_plain(object_type(g, operand, what)))
            operand = object_tensor(object_to_tensor(g, operand, what));
        tensors[i] = operand.kind == OBJECT_TENSOR ? tensor_cast(g, operand.tensor, type, false)
                                                   : object_to_tensor_as(g, operand, type, what);
    }
    if (type == TYPE_STR && count > 0)
        share_dictionary(g, tensors, count);
}

enum type tensors_unify(struct graph *g, const struct object *operands, int count,
                        struct tensor *tensors, const char *what)
{
    enum type type = objects_common_type(g, operands, count, what);
    if (type == TYPE_NONE)
        type = TYPE_F64;
    tensors_convert(g, operands, count, type, tensors, what);
    return type;
}

void type_require_plain(struct graph *g, enum type type, const char *what)
{
    if (!type_is_plain(type))
        graph_fail(g, E_TYPE, "%s needs numbers, not %s", what, type_name(type));
}

void tensor_require_plain(struct graph *g, struct tensor tensor, const char *what)
{
    type_require_plain(g, tensor.type, what);
}
