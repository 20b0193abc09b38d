/* The part of a program that STEP_SORT and STEP_SELECT share. */
#include "device/opencl/steps/order.h"

#include <inttypes.h>

#include "ops/scalar.h"

int order_input_bytes(const struct step *step, int input)
{
    return input < step->n_fused_inputs ? (int)type_size(step->code[step->fused_inputs[input]].type)
                                        : 0;
}

static bool entries_are_packed(const struct step *step, const struct tuning *tuning)
{
    return order_input_bytes(step, 0) <= 4 && index_type(step, tuning) == TYPE_I32;
}

int order_entry_bytes(const struct step *step, const struct tuning *tuning)
{
    return (entries_are_packed(step, tuning) ? 1 : 2) * (int)sizeof(uint64_t);
}

int64_t order_flip(const struct step *step)
{
    return step->params.order.descending ? -1 : 0;
}

void order_write(struct source *source)
{
    const struct step *step = source->step;
    enum type type = step->code[step->fused_inputs[0]].type;
    source_define(source, "GROUP", order_group_size(&source->tuning));
    source_define(source, "SUBGROUP", order_subgroup_size(&source->tuning));
    source_define(source, "PACKED_ENTRIES", entries_are_packed(step, &source->tuning));
    source_define(source, "KEY_SIGNED", type_is_signed(type));
    source_define(source, "KEY_IS_FLOAT", type_is_float(type));
    source_line(source, "#define RAW %s", variable_type(unsigned_type(type_size(type)), 1).text);
    source_line(source, "#define CODE %s", type_size(type) > 4 ? "ulong" : "uint");
    if (type_is_float(type))
        source_line(source, "#define INFINITY_BITS 0x%" PRIx64 "U",
                    scalar_to_bits(type, scalar_highest(type)));
    body_write_function(source, "load_key", step->fused_inputs[0], 1, step->rank - 1, true);
}

void order_write_output(struct source *source, const char *name, const char *type, int array)
{
    source_line(source, "#define %s(s) ((global %s *)(s)->slot%d)", name, type,
                source->step->whole_arrays[array]);
}
