/* STEP_HASH_INSERT and STEP_HASH_FIND, by the kernel in kernels/hash/hash.cl. */
#include "device/opencl/codegen/body.h"
#include "device/opencl/codegen/vectors.h"
#include "device/opencl/steps/launchers.h"

enum {
    ARRAY_TABLE,
    ARRAY_SLOTS,
    ARRAY_IS_FULL
};

struct hash_method {
    int batch;
};

static void choose(const struct step *step, const struct tuning *tuning, void *method)
{
    (void)step;
    *(struct hash_method *)method = (struct hash_method){tuning->batch};
}

static void write_program(struct source *source, const void *method)
{
    const struct step *step = source->step;
    source_set_program(source, "hash/hash.cl");
    source_define(source, "GROUP", source->tuning.group_size);
    source_define(source, "BATCH", ((const struct hash_method *)method)->batch);
    source_define(source, "INSERTS", step->kind == STEP_HASH_INSERT);
    source_line(source, "#define TABLE slot%d", step->whole_arrays[ARRAY_TABLE]);
    source_line(source, "#define SLOTS slot%d", step->whole_arrays[ARRAY_SLOTS]);
    if (step->kind == STEP_HASH_INSERT)
        source_line(source, "#define IS_FULL slot%d", step->whole_arrays[ARRAY_IS_FULL]);
    body_write_function(source, "load_key", step->fused_inputs[0], 1, step->rank - 1, false);
}

static enum status fill_array(struct launch *launch, int array, uint8_t byte)
{
    int number = launch->step->whole_arrays[array];
    const struct slot *slot = &launch->step->slots[number];
    uint64_t size_bytes = type_size(slot->type);
    return launch_fill(launch, launch->slots[number].memory,
                       (uint64_t)launch->slots[number].offset * size_bytes,
                       (uint64_t)slot->count * size_bytes, byte);
}

static void deal(const struct launch *launch, const struct tuning *tuning, struct unit_span *span)
{
    int64_t groups = (int64_t)launch->facts->compute_units * tuning->groups_per_unit;
    span_deal(span, round_up(MAX(divide_up(span->count, groups), tuning->group_points),
                             (int64_t)tuning->group_size * tuning->batch));
}

static enum status store_keys(struct launch *launch, const struct prepared *prepared)
{
    const struct step *step = launch->step;
    struct unit_span slots = {.count = step->slots[step->whole_arrays[ARRAY_TABLE]].count};
    deal(launch, &prepared->tuning, &slots);
    struct kernel_call call = step_call(launch, prepared->program, "store_keys");
    kernel_call_bytes(&call, &slots, sizeof(slots));
    return kernel_call_enqueue(&call, (size_t)slots.shares, (size_t)prepared->tuning.group_size);
}

static enum status find_slots(struct launch *launch, const struct prepared *prepared)
{
    const struct step *step = launch->step;
    const struct tuning *tuning = &prepared->tuning;
    struct unit_span span = spans_of(step, prepared->index, 0, step->rank - 1, 1).scalar;
    deal(launch, tuning, &span);
    struct kernel_call call = step_call(launch, prepared->program, "find_slots");
    kernel_call_bytes(&call, &span, sizeof(span));
    kernel_call_long(&call, step->slots[step->whole_arrays[ARRAY_TABLE]].count);
    kernel_call_long(&call, step->params.hash.max_probes);
    return kernel_call_enqueue(&call, (size_t)span.shares, (size_t)tuning->group_size);
}

static enum status run(struct launch *launch)
{
    static const struct generator generator = {sizeof(struct hash_method), choose, write_program};
    const struct prepared *prepared = NULL;
    TRY(generator_prepare(launch, &generator, &prepared));
    if (launch->step->kind == STEP_HASH_FIND)
        return find_slots(launch, prepared);
    TRY(fill_array(launch, ARRAY_TABLE, UINT8_MAX));
    TRY(fill_array(launch, ARRAY_IS_FULL, 0));
    TRY(find_slots(launch, prepared));
    return launch->facts->has_int64_atomics ? OK : store_keys(launch, prepared);
}

static void describe(const struct opencl_facts *facts, const struct step *step, struct text *out)
{
    (void)facts;
    text_printf(out, "linear probing of %ld slots",
                (long)step->slots[step->whole_arrays[ARRAY_TABLE]].count);
}

const struct launcher hash_launcher = {run, describe};
