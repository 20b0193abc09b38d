/* Lists the programs of STEP_ATTENTION that encoders use on tensor cores. The step fuses nothing,
 * and so runs the same way in both tiers. Its other programs are built when first needed. */
#include "device/opencl/codegen/source.h"
#include "device/opencl/general/launchers.h"
#include "device/opencl/general/synthetic.h"
#include "device/opencl/steps/launchers.h"
#include "device/opencl/steps/matmul/matmul.h"

enum {
    USUAL_DEPTH = 64
};

static enum status request_program(struct launch *launch, enum type type, bool has_bias,
                                   bool bias_has_rows)
{
    struct synthetic attention;
    synthetic_begin(&attention, launch, STEP_ATTENTION, 1, 1, (const int64_t[]){1});
    attention.step.params.attention = (struct attention_shape){
        {1, 1, 1},
        1,
        1,
        USUAL_DEPTH,
        USUAL_DEPTH,
        .layouts[ATTENTION_BIAS] = {.line_stride = bias_has_rows, .element_stride = 1},
        .has_bias = has_bias};
    for (int i = 0; i < ATTENTION_RESULT; i++)
        synthetic_whole_array(&attention, (struct plain_array){.type = type}, SLOT_READ,
                              USUAL_DEPTH);
    if (has_bias)
        synthetic_whole_array(&attention, (struct plain_array){.type = TYPE_F32}, SLOT_READ, 1);
    synthetic_whole_array(&attention, (struct plain_array){.type = type}, SLOT_WRITE, USUAL_DEPTH);
    return synthetic_run(&attention, &attention_launcher);
}

static enum status request_programs(struct launch *launch)
{
    static const enum type types[] = {TYPE_F16, TYPE_BF16};
    const struct source source = {.facts = launch->facts, .tuning = tuning_of(launch->facts)};
    for (size_t i = 0; i < ARRAY_LEN(types) && source_has_ptx(&source, MMA_CAPABILITY); i++) {
        TRY(request_program(launch, types[i], false, false));
        TRY(request_program(launch, types[i], true, false));
        TRY(request_program(launch, types[i], true, true));
    }
    return OK;
}

const struct general_launcher general_attention = {.request_programs = request_programs};
