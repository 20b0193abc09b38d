/* The general way of STEP_SCATTER: plain arrays of positions and values. */
#include "device/opencl/codegen/source.h"
#include "device/opencl/general/launchers.h"
#include "device/opencl/general/synthetic.h"
#include "device/opencl/steps/launchers.h"

static const struct scatter_variant {
    enum reduce_op op;
    enum type type;
} variants[] = {
    {REDUCE_SET, TYPE_U8},  {REDUCE_SET, TYPE_U16}, {REDUCE_SET, TYPE_U32}, {REDUCE_SET, TYPE_U64},
    {REDUCE_SUM, TYPE_U32}, {REDUCE_SUM, TYPE_U64}, {REDUCE_SUM, TYPE_F32}, {REDUCE_SUM, TYPE_F64},
    {REDUCE_MAX, TYPE_I32}, {REDUCE_MAX, TYPE_I64},
};

static enum status scatter_plain(struct launch *launch, struct scatter_variant variant,
                                 int64_t n_points, const struct plain_array *inputs,
                                 struct plain_array target, int64_t count)
{
    struct synthetic plain;
    struct plain_array values = inputs[1];
    values.type = target.type = variant.type;
    synthetic_begin_plain(&plain, launch, STEP_SCATTER, n_points);
    plain.step.params.scatter.op = variant.op;
    synthetic_plain_input(&plain, inputs[0]);
    synthetic_plain_input(&plain, values);
    synthetic_whole_array(&plain, target, SLOT_UPDATE, count);
    return synthetic_run(&plain, &scatter_launcher);
}

static enum status run(struct launch *launch)
{
    const struct step *step = launch->step;
    const struct plain_array target = plain_whole_array(launch, 0);
    struct scatter_variant variant = {step->params.scatter.op, target.type};
    if (variant.op == REDUCE_SET || (variant.op == REDUCE_SUM && !type_is_float(target.type)))
        variant.type = unsigned_type(type_size(target.type));
    struct plain_array inputs[2];
    TRY(plain_fused_inputs(launch, 1, inputs));
    return scatter_plain(launch, variant, step_rows(step), inputs, target,
                         step->slots[step->whole_arrays[0]].count);
}

static enum status request_programs(struct launch *launch)
{
    const struct plain_array inputs[2] = {{.type = TYPE_I64}};
    for (const struct scatter_variant *each = variants; each < variants + ARRAY_LEN(variants);
         each++) {
        if (reduce_needs_wide_atomics(each->op, each->type) && !launch->facts->has_int64_atomics)
            continue;
        /* One point updates the target directly, and many do so through a table. */
        TRY(scatter_plain(launch, *each, 1, inputs, inputs[1], 1));
        TRY(scatter_plain(launch, *each, INT16_MAX, inputs, inputs[1], 1));
    }
    return OK;
}

const struct general_launcher general_scatter = {run, request_programs};
