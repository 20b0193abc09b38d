/* A plan: steps, and how to bind them to numbered inputs. It holds no buffer, scalar value or node,
 * so it serves every stage with the same key, and can be queued with no graph at all. The users'
 * kernels that it launches are part of it, as they are of the key. */
#pragma once

#include "base/arena.h"
#include "device/job.h"
#include "ir/site.h"
#include "ops/shape.h"

enum {
    NO_INPUT = -1
};

enum input_kind {
    INPUT_BUFFER,
    INPUT_HOST_DATA,
    INPUT_SCALAR,
    INPUT_CHECK,
    INPUT_KIND_COUNT
};

/* What a failed check says. */
struct check_description {
    enum status status;
    const char *message;
    struct site site;
    struct shape shape; /* in which its position counts */
};

/* What one run of a plan is given: an array for each input_kind, indexed by the input's number.
 *
 * Nothing checks them against the plan. A buffer has the type, shape and strides that it had in the
 * stage's key, and an offset of 0 if it had there. One that was STAGE_WRITABLE may be overwritten,
 * and be given back as an output. */
struct plan_inputs {
    struct binding *buffers;
    const void **host_data;
    union scalar *scalars;
    struct check_description *checks; /* by the `ref` of an INSTR_CHECK */
};

/* A buffer that the plan uses. */
struct plan_storage {
    enum storage_kind {
        STORAGE_UNUSED,   /* of a value that fusion removed */
        STORAGE_RESIDENT, /* the buffer `input` */
        STORAGE_UPLOAD,   /* new, and filled from the host data `input` */
        /* New, and written by a step. It has room for as many more elements as the scalar `input`
         * says, unless that is NO_INPUT. */
        STORAGE_NEW,
    } kind;
    int input;
    enum type type;
    int64_t count;
    int place; /* in the stage, of the last node that it holds or the step that writes it */
};

struct slot_source {
    int storage;
    int offset_input; /* a scalar that moves the binding by so many elements, or NO_INPUT */
};

struct scalar_source {
    int input;             /* a scalar, or NO_INPUT */
    union scalar constant; /* the value if there is no input: a size or stride */
};

struct planned_step {
    struct step step;
    const struct slot_source *slots;
    const struct scalar_source *scalars;
    int place; /* in the stage, of the node that it was opened for */
};

/* Some nodes of a stage, by their stage_index. */
struct stage_places {
    int count;
    const int *items;
};

struct plan {
    int refs;
    uint64_t key_hash; /* of its stage's key, if it has been cached */
    struct arena arena;
    int n_storages, n_steps;
    int max_slots, max_scalars; /* of any one step */
    const struct plan_storage *storages;
    struct planned_step *steps;
    const int *output_storages; /* each output is contiguous in its storage */
    /* Where a stage has each input and wants each output. Only the counts matter to a run. */
    struct stage_places inputs[INPUT_KIND_COUNT], outputs;
};

struct plan *plan_ref(struct plan *plan);
/* Takes a struct plan. */
void plan_unref(void *plan);
