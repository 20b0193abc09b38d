#include "proto/codes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    size_t size;
} types[TYPE_COUNT] = {
    [TYPE_NONE] = {"none", 0},
    [TYPE_BOOL] = {"bool", 1},
    [TYPE_I8] = {"i8", 1},
    [TYPE_I16] = {"i16", 2},
    [TYPE_I32] = {"i32", 4},
    [TYPE_I64] = {"i64", 8},
    [TYPE_U8] = {"u8", 1},
    [TYPE_U16] = {"u16", 2},
    [TYPE_U32] = {"u32", 4},
    [TYPE_U64] = {"u64", 8},
    [TYPE_F16] = {"f16", 2},
    [TYPE_BF16] = {"bf16", 2},
    [TYPE_F32] = {"f32", 4},
    [TYPE_F64] = {"f64", 8},
    [TYPE_DATE] = {"date", 4},
    [TYPE_TIMESTAMP] = {"timestamp", 8},
    [TYPE_STR] = {"str", 4},
    [TYPE_DECIMAL] = {"decimal", 16},
    [TYPE_DURATION] = {"duration", 8},
    [TYPE_TIME] = {"time", 8},
};

const char *type_name(enum type type)
{
    return types[(unsigned)type < TYPE_COUNT ? type : TYPE_NONE].name;
}

enum type type_from_name(const char *name)
{
    for (enum type type = TYPE_BOOL; type < TYPE_COUNT; type++)
        if (type != TYPE_DECIMAL && strcmp(types[type].name, name) == 0)
            return type;
    return TYPE_NONE;
}

size_t type_size(enum type type)
{
    return types[(unsigned)type < TYPE_COUNT ? type : TYPE_NONE].size;
}

enum type type_storage(enum type type)
{
    if (type == TYPE_DATE || type == TYPE_STR)
        return TYPE_I32;
    return type == TYPE_TIMESTAMP || type == TYPE_DURATION || type == TYPE_TIME ? TYPE_I64 : type;
}

struct dtype dtype_from_numbers(uint64_t id, uint64_t precision, uint64_t scale)
{
    if (id != TYPE_DECIMAL)
        return (struct dtype){id < TYPE_COUNT ? (enum type)id : TYPE_NONE};
    if (precision < 1 || precision > DECIMAL_MAX_DIGITS || scale > precision)
        return (struct dtype){TYPE_NONE};
    return (struct dtype){TYPE_DECIMAL, (uint8_t)precision, (uint8_t)scale};
}

struct dtype dtype_from_name(const char *name)
{
    char precision[3], scale[3];
    int length = 0;
    if (sscanf(name, "decimal ( %2[0-9] , %2[0-9] )%n", precision, scale, &length) != 2 ||
        length == 0 || name[length])
        return (struct dtype){type_from_name(name)};
    return dtype_from_numbers(TYPE_DECIMAL, strtoul(precision, NULL, 10), strtoul(scale, NULL, 10));
}

size_t dtype_size(struct dtype dtype)
{
    if (dtype.id == TYPE_DECIMAL)
        return (size_t)dtype_plane_count(dtype) * sizeof(int64_t);
    return type_size(dtype.id);
}

struct dtype_name dtype_name(struct dtype dtype)
{
    struct dtype_name name;
    if (dtype.id == TYPE_DECIMAL)
        snprintf(name.text, sizeof(name.text), "decimal(%d, %d)", dtype.precision, dtype.scale);
    else
        snprintf(name.text, sizeof(name.text), "%s", type_name(dtype.id));
    return name;
}
