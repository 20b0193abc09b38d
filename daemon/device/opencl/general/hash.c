/* The general way of STEP_HASH_INSERT and STEP_HASH_FIND: a plain array of keys. */
#include "device/opencl/general/launchers.h"
#include "device/opencl/general/synthetic.h"
#include "device/opencl/steps/launchers.h"

/* The table, the slots and, to insert, whether the table is full. */
static const enum type array_types[] = {TYPE_U64, TYPE_I32, TYPE_I32};

struct hashing {
    enum step_kind kind;
    int64_t n_points, capacity, max_probes;
    struct plain_array keys, arrays[ARRAY_LEN(array_types)];
};

static enum status hash_plain(struct launch *launch, const struct hashing *hashing)
{
    bool inserts = hashing->kind == STEP_HASH_INSERT;
    struct synthetic plain;
    synthetic_begin_plain(&plain, launch, hashing->kind, hashing->n_points);
    plain.step.params.hash.max_probes = hashing->max_probes;
    synthetic_plain_input(&plain, hashing->keys);
    synthetic_whole_array(&plain, hashing->arrays[0], inserts ? SLOT_WRITE : SLOT_READ,
                          hashing->capacity);
    synthetic_whole_array(&plain, hashing->arrays[1], SLOT_WRITE, hashing->n_points);
    if (inserts)
        synthetic_whole_array(&plain, hashing->arrays[2], SLOT_WRITE, 1);
    return synthetic_run(&plain, &hash_launcher);
}

static enum status run(struct launch *launch)
{
    const struct step *step = launch->step;
    struct hashing hashing = {step->kind, step_rows(step), step->slots[step->whole_arrays[0]].count,
                              step->params.hash.max_probes};
    for (int i = 0; i < MIN(step->n_whole_arrays, (int)ARRAY_LEN(array_types)); i++) {
        hashing.arrays[i] = plain_whole_array(launch, i);
        if (hashing.arrays[i].type != array_types[i])
            return general_decline(launch);
    }
    TRY(plain_fused_inputs(launch, 1, &hashing.keys));
    return hash_plain(launch, &hashing);
}

static enum status request_program(struct launch *launch, enum step_kind kind)
{
    struct hashing hashing = {kind, 1, 1, 1, {.type = TYPE_U64}};
    for (size_t i = 0; i < ARRAY_LEN(array_types); i++)
        hashing.arrays[i].type = array_types[i];
    return hash_plain(launch, &hashing);
}

static enum status request_insert(struct launch *launch)
{
    return request_program(launch, STEP_HASH_INSERT);
}

static enum status request_find(struct launch *launch)
{
    return request_program(launch, STEP_HASH_FIND);
}

const struct general_launcher general_hash_insert = {run, request_insert};
const struct general_launcher general_hash_find = {run, request_find};
