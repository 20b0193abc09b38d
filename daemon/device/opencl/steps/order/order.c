/* The part of a program that STEP_SORT and STEP_SELECT share. */
#include "device/opencl/steps/order/order.h"

#include "ops/scalar.h"

struct key_format order_format(enum type type, bool descending)
{
    uint64_t sign_bit = UINT64_C(1) << (8 * type_size(type) - 1);
    bool is_float = type_is_float(type);
    return (struct key_format){
        .size_bytes = (long)type_size(type),
        .is_bool = type == TYPE_BOOL,
        .sign_bit = sign_bit,
        .infinity = is_float ? scalar_to_bits(type, scalar_highest(type)) : 0,
        .flip = (descending ? UINT64_MAX : 0) ^ (!is_float && type_is_signed(type) ? sign_bit : 0),
    };
}

int order_code_bytes(struct key_format format)
{
    return MAX((int)format.size_bytes, (int)sizeof(uint32_t));
}

int order_entry_bytes(int code_bytes, enum type index)
{
    return 2 * MAX(code_bytes, (int)type_size(index));
}

void order_write(struct source *source, int code_bytes)
{
    int entry_bytes = order_entry_bytes(code_bytes, index_type(source->step, &source->tuning));
    source_define(source, "GROUP", order_group_size(&source->tuning));
    source_define(source, "SUBGROUP", order_subgroup_size(&source->tuning));
    source_define(source, "PACKED_ENTRIES", entry_bytes == sizeof(uint64_t));
    source_line(source, "#define CODE %s",
                variable_type(unsigned_type((size_t)code_bytes), 1).text);
}
