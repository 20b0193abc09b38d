/* Refuses the steps that need a feature which their device lacks, with the same words for every
 * backend. Whatever passes here, a backend must run. For the device's thread. */
#include "device/runtime.h"

/* The f64 operations that kernels/softfloat/ does not have. */
static bool needs_native_f64(enum op op)
{
    static const bool needs[OP_COUNT] = {
        [OP_FLOOR_DIV] = true, [OP_MOD] = true,   [OP_POW] = true, [OP_FMA] = true,
        [OP_EXP] = true,       [OP_EXP2] = true,  [OP_LOG] = true, [OP_LOG2] = true,
        [OP_LOG10] = true,     [OP_LOG1P] = true, [OP_SIN] = true, [OP_COS] = true,
        [OP_TAN] = true,       [OP_TANH] = true,  [OP_ERF] = true, [OP_RANDOM_NORMAL] = true};
    return needs[op];
}

/* In a message: the work that cannot be done, and what can in its place, if anything. */
struct refusal {
    const char *work, *instead;
};

#define IN_F32 "work in f32, with cast(x, f32, safe=false)"

static struct refusal work_needing_f64(const struct step *step)
{
    if (step->kind == STEP_MATMUL && step->code[step->fused_inputs[0]].type == TYPE_F64)
        return (struct refusal){"a matrix product", IN_F32};
    for (const struct instr *instr = step->code; instr < step->code + step->n_code; instr++) {
        if (instr->kind != INSTR_OP || instr->type != TYPE_F64 || !needs_native_f64(instr->op))
            continue;
        if (instr->op == OP_RANDOM_NORMAL)
            return (struct refusal){"randn", "give it dtype=f32"};
        return (struct refusal){op_name(instr->op), IN_F32};
    }
    return (struct refusal){0};
}

static bool needs_wide_update(const struct step *step, int output, enum reduce_op op)
{
    return reduce_needs_wide_atomics(op, step->slots[step->whole_arrays[output]].type);
}

static struct refusal work_needing_atomics(const struct step *step)
{
    if (step->kind == STEP_RASTERIZE || step->kind == STEP_RENDER)
        return (struct refusal){"drawing triangles"};
    if (step->kind == STEP_HASH_INSERT && step_rows(step) >= UINT32_MAX)
        return (struct refusal){"grouping or joining 2^32 rows"};
    if (step->kind == STEP_SCATTER && needs_wide_update(step, 0, step->params.scatter.op))
        return (struct refusal){"a 64-bit update of repeated indices", IN_F32};
    for (int i = 0; step->kind == STEP_AGGREGATE && i < step->n_whole_arrays; i++)
        if (needs_wide_update(step, i, step->params.aggregate.ops[i]))
            return (struct refusal){"a 64-bit product or total of each group", IN_F32};
    return (struct refusal){0};
}

static bool can_run(const struct device_info *info, const struct step *step)
{
    return !(info->lacks_f64 && work_needing_f64(step).work) &&
           !(info->lacks_int64_atomics && work_needing_atomics(step).work);
}

static void suggest_device(const struct device_set *set, const struct step *step, struct text *out)
{
    for (int index = 0; index < set->count; index++) {
        const struct device_info *other = device_info(set->devices[index]);
        if (can_run(other, step)) {
            text_printf(out, "do it on %s, with to(x, \"%s\")", other->name, other->name);
            return;
        }
    }
    text_printf(out, "start gpucd on a device that has this, as most CPUs do (--device cpu)");
}

enum status device_check_step(const struct device *device, const struct step *step,
                              struct error *err)
{
    const struct device_info *info = device_info(device);
    if (can_run(info, step))
        return OK;
    bool for_f64 = info->lacks_f64 && work_needing_f64(step).work;
    struct refusal refusal = for_f64 ? work_needing_f64(step) : work_needing_atomics(step);
    struct text ways = {0};
    if (refusal.instead)
        text_printf(&ways, "%s, or ", refusal.instead);
    suggest_device(device->set, step, &ways);
    error_set(err, E_UNSUPPORTED, "%s lacks %s, which %s%s needs; %s", info->name,
              for_f64 ? "f64" : "64-bit atomics", refusal.work, for_f64 ? " in f64" : "",
              text_string(&ways));
    text_fini(&ways);
    return E_UNSUPPORTED;
}
