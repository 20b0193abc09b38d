/* The general way of STEP_AGGREGATE: a plain array of positions, and one aggregate for each output.
 *
 * Every extreme is a maximum of signed integers or of floats. Flipping some bits of the values, and
 * the same of the results, reverses their order or moves unsigned ones into the signed range. */
#include "device/opencl/codegen/source.h"
#include "device/opencl/general/launchers.h"
#include "device/opencl/general/synthetic.h"
#include "device/opencl/steps/launchers.h"

static const struct aggregate_variant {
    enum reduce_op op;
    enum type type;
} variants[] = {
    {REDUCE_SUM, TYPE_U32},  {REDUCE_SUM, TYPE_U64},  {REDUCE_SUM, TYPE_F32},
    {REDUCE_SUM, TYPE_F64},  {REDUCE_PROD, TYPE_U64}, {REDUCE_PROD, TYPE_F32},
    {REDUCE_PROD, TYPE_F64}, {REDUCE_MAX, TYPE_I32},  {REDUCE_MAX, TYPE_I64},
    {REDUCE_MAX, TYPE_F32},  {REDUCE_MAX, TYPE_F64},
};

static bool is_extreme(enum reduce_op op)
{
    return op == REDUCE_MIN || op == REDUCE_MAX;
}

static struct aggregate_variant variant_for(enum reduce_op op, enum type type)
{
    if (!type_is_float(type))
        type = is_extreme(op) ? signed_type(type_size(type)) : unsigned_type(type_size(type));
    return (struct aggregate_variant){is_extreme(op) ? REDUCE_MAX : op, type};
}

static uint64_t flipped_bits(enum reduce_op op, enum type type)
{
    uint64_t sign = UINT64_C(1) << (8 * type_size(type) - 1);
    uint64_t reversal = type_is_float(type) ? sign : sign | (sign - 1);
    if (!is_extreme(op))
        return 0;
    return (op == REDUCE_MIN ? reversal : 0) ^ (type_is_unsigned(type) ? sign : 0);
}

static int flip(struct synthetic *map, int value, uint64_t bits)
{
    if (!bits)
        return value;
    enum type type = unsigned_type(type_size(map->code[value].type));
    value = synthetic_op(map, OP_BITCAST, type, value, NO_INSTR, NO_INSTR);
    int mask = synthetic_scalar(map, type, (union scalar){.u = bits});
    return synthetic_op(map, OP_XOR, type, value, mask, NO_INSTR);
}

static uint64_t output_flips(const struct launch *launch, int output)
{
    return flipped_bits(launch->step->params.aggregate.ops[output],
                        plain_whole_array(launch, output).type);
}

static enum status make_inputs(struct launch *launch, struct plain_array *inputs)
{
    const struct step *step = launch->step;
    struct synthetic map;
    int values[1 + AGGREGATE_MAX_OUTPUTS] = {step->fused_inputs[0]};
    synthetic_derive(&map, launch);
    for (int i = 0; i < step->n_whole_arrays; i++)
        values[i + 1] = flip(&map, step->fused_inputs[i + 1], output_flips(launch, i));
    TRY(synthetic_make_plain(&map, 1 + step->n_whole_arrays, values, inputs));
    return synthetic_interpret(&map);
}

static enum status flip_outputs(struct launch *launch, int64_t count)
{
    struct synthetic map;
    synthetic_begin_plain(&map, launch, STEP_MAP, count);
    const struct access each = access_of_points(&map.step);
    for (int i = 0; i < launch->step->n_whole_arrays; i++) {
        const struct plain_array output = plain_whole_array(launch, i);
        uint64_t bits = output_flips(launch, i);
        if (bits)
            synthetic_store(&map, flip(&map, synthetic_load(&map, output, each), bits), output,
                            each, false);
    }
    return synthetic_interpret(&map);
}

static enum status aggregate_plain(struct launch *launch, struct aggregate_variant variant,
                                   int64_t n_points, struct plain_array positions,
                                   struct plain_array values, struct plain_array output,
                                   int64_t count)
{
    struct synthetic plain;
    values.type = output.type = variant.type;
    synthetic_begin_plain(&plain, launch, STEP_AGGREGATE, n_points);
    plain.step.params.aggregate.ops[0] = variant.op;
    synthetic_plain_input(&plain, positions);
    synthetic_plain_input(&plain, values);
    synthetic_whole_array(&plain, output, SLOT_WRITE, count);
    return synthetic_run(&plain, &aggregate_launcher);
}

static enum status run(struct launch *launch)
{
    const struct step *step = launch->step;
    int64_t count = step->slots[step->whole_arrays[0]].count;
    if (count > INT32_MAX)
        return general_decline(launch);
    struct plain_array inputs[1 + AGGREGATE_MAX_OUTPUTS];
    TRY(make_inputs(launch, inputs));
    for (int i = 0; i < step->n_whole_arrays; i++) {
        const struct plain_array output = plain_whole_array(launch, i);
        TRY(aggregate_plain(launch, variant_for(step->params.aggregate.ops[i], output.type),
                            step_rows(step), inputs[0], inputs[i + 1], output, count));
    }
    return flip_outputs(launch, count);
}

static enum status request_programs(struct launch *launch)
{
    const struct plain_array any = {.type = TYPE_I64};
    for (const struct aggregate_variant *each = variants; each < variants + ARRAY_LEN(variants);
         each++) {
        if (reduce_needs_wide_atomics(each->op, each->type) && !launch->facts->has_int64_atomics)
            continue;
        /* Few groups and many have a kernel each. */
        TRY(aggregate_plain(launch, *each, 1, any, any, any, 1));
        TRY(aggregate_plain(launch, *each, 1, any, any, any, INT32_MAX));
    }
    return OK;
}

const struct general_launcher general_aggregate = {run, request_programs};
