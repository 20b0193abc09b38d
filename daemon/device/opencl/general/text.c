/* Lists the programs of STEP_TEXT, which fuses nothing and so runs the same way in both tiers. */
#include "device/opencl/general/launchers.h"
#include "device/opencl/general/synthetic.h"
#include "device/opencl/steps/launchers.h"
#include "ops/text_op.h"

/* Those that any work on text may need. The others are built when a function first asks. */
static enum status request_programs(struct launch *launch)
{
    static const enum text_op common[] = {TEXT_HASH, TEXT_COMPARE, TEXT_DIVERGE, TEXT_CONCAT,
                                          TEXT_IS_UTF8};
    for (size_t i = 0; i < ARRAY_LEN(common); i++) {
        struct synthetic text;
        synthetic_begin(&text, launch, STEP_TEXT, 1, 1, (const int64_t[]){1});
        text.step.params.text = (struct text_settings){common[i], .present = 1 << TEXT_IN_BYTES};
        synthetic_whole_array(&text, (struct plain_array){.type = TYPE_U8}, SLOT_READ,
                              TEXT_MAX_BYTES);
        TRY(synthetic_run(&text, &text_launcher));
    }
    return OK;
}

const struct general_launcher general_text = {.request_programs = request_programs};
