/* The general way of STEP_COMPACT: a plain array of flags, and one compaction for each output, by
 * the size of its elements. */
#include "device/opencl/codegen/source.h"
#include "device/opencl/general/launchers.h"
#include "device/opencl/general/synthetic.h"
#include "device/opencl/steps/launchers.h"

static enum status compact_plain(struct launch *launch, int64_t n_points, struct plain_array flags,
                                 struct plain_array values, struct plain_array output,
                                 int64_t n_kept)
{
    struct synthetic plain;
    values.type = output.type = unsigned_type(type_size(output.type));
    synthetic_begin_plain(&plain, launch, STEP_COMPACT, n_points);
    synthetic_plain_input(&plain, flags);
    synthetic_plain_input(&plain, values);
    synthetic_whole_array(&plain, output, SLOT_WRITE, n_kept);
    return synthetic_run(&plain, &compact_launcher);
}

static enum status run(struct launch *launch)
{
    const struct step *step = launch->step;
    struct plain_array inputs[SYNTHETIC_MAX_OPERANDS];
    TRY(plain_fused_inputs(launch, 1, inputs));
    for (int i = 0; i < step->n_whole_arrays; i++)
        TRY(compact_plain(launch, step_rows(step), inputs[0], inputs[i + 1],
                          plain_whole_array(launch, i), step->slots[step->whole_arrays[i]].count));
    return OK;
}

static enum status request_programs(struct launch *launch)
{
    for (enum type type = TYPE_U8; type <= TYPE_U64; type++) {
        const struct plain_array flags = {.type = TYPE_BOOL}, values = {.type = type};
        TRY(compact_plain(launch, 1, flags, values, values, 1));
    }
    return OK;
}

const struct general_launcher general_compact = {run, request_programs};
