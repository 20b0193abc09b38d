/* Lists the programs of STEP_SORT, which fuses nothing and so runs the same way in both tiers. */
#include "device/opencl/general/launchers.h"
#include "device/opencl/general/synthetic.h"
#include "device/opencl/steps/launchers.h"

/* A row of each length takes another method, and all of that method's kernels. */
enum {
    SHORT_LENGTH = 2,
    MERGED_LENGTH = 2048,
    RADIX_LENGTH = 1 << 20,
};

static const struct sort_sample {
    enum type type;
    int length;
    bool gives_tags;
} samples[] = {
    {TYPE_U32, SHORT_LENGTH},  {TYPE_U64, SHORT_LENGTH},       {TYPE_U32, MERGED_LENGTH},
    {TYPE_U64, MERGED_LENGTH}, {TYPE_U32, RADIX_LENGTH, true}, {TYPE_U64, RADIX_LENGTH, true},
    {TYPE_U32, RADIX_LENGTH},  {TYPE_U64, RADIX_LENGTH},       {TYPE_F32, RADIX_LENGTH},
    {TYPE_F64, RADIX_LENGTH},
};

static enum status request_program(struct launch *launch, const struct sort_sample *sample)
{
    const struct plain_array keys = {.type = sample->type}, tags = {.type = TYPE_I64};
    struct synthetic sort;
    synthetic_begin(&sort, launch, STEP_SORT, 2, 1, (const int64_t[]){1, sample->length});
    sort.step.params.order.key_bits = 1;
    sort.step.params.order.gives_keys = !sample->gives_tags;
    sort.step.params.order.gives_tags = sample->gives_tags;
    synthetic_whole_array(&sort, keys, SLOT_READ, sample->length);
    synthetic_whole_array(&sort, sample->gives_tags ? tags : keys, SLOT_WRITE, sample->length);
    return synthetic_run(&sort, &sort_launcher);
}

static enum status request_programs(struct launch *launch)
{
    for (size_t i = 0; i < ARRAY_LEN(samples); i++)
        TRY(request_program(launch, &samples[i]));
    return OK;
}

const struct general_launcher general_sort = {.request_programs = request_programs};
