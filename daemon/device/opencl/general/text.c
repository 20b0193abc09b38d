/* Lists the programs of STEP_TEXT, which fuses nothing and so runs the same way in both tiers. */
#include "device/opencl/general/launchers.h"
#include "device/opencl/general/synthetic.h"
#include "device/opencl/steps/launchers.h"
#include "ops/text_op.h"

static enum status request_programs(struct launch *launch)
{
    for (enum text_op op = 0; op < TEXT_OP_COUNT; op++) {
        struct synthetic text;
        synthetic_begin(&text, launch, STEP_TEXT, 1, 1, (const int64_t[]){1});
        text.step.params.text = (struct text_settings){op, .present = 1 << TEXT_IN_BYTES};
        synthetic_whole_array(&text, (struct plain_array){.type = TYPE_U8}, SLOT_READ,
                              TEXT_MAX_BYTES);
        TRY(synthetic_run(&text, &text_launcher));
    }
    return OK;
}

const struct general_launcher general_text = {.request_programs = request_programs};
