#include "proto/codes.h"

#include <string.h>

static const struct {
    const char *name;
    size_t size;
} types[TYPE_COUNT] = {
    [TYPE_NONE] = {"none", 0}, [TYPE_BOOL] = {"bool", 1},
    [TYPE_I8] = {"i8", 1},     [TYPE_I16] = {"i16", 2},
    [TYPE_I32] = {"i32", 4},   [TYPE_I64] = {"i64", 8},
    [TYPE_U8] = {"u8", 1},     [TYPE_U16] = {"u16", 2},
    [TYPE_U32] = {"u32", 4},   [TYPE_U64] = {"u64", 8},
    [TYPE_F16] = {"f16", 2},   [TYPE_BF16] = {"bf16", 2},
    [TYPE_F32] = {"f32", 4},   [TYPE_F64] = {"f64", 8},
    [TYPE_DATE] = {"date", 4}, [TYPE_TIMESTAMP] = {"timestamp", 8},
    [TYPE_STR] = {"str", 4},
};

const char *type_name(enum type type)
{
    return types[(unsigned)type < TYPE_COUNT ? type : TYPE_NONE].name;
}

enum type type_from_name(const char *name)
{
    for (enum type type = TYPE_BOOL; type < TYPE_COUNT; type++)
        if (strcmp(types[type].name, name) == 0)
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
    return type == TYPE_TIMESTAMP ? TYPE_I64 : type;
}
