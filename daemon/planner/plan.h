/* A plan: the steps that compute a stage, and how to bind them. It refers to nodes by their place
 * in the stage and holds no buffer, so it serves every stage with the same key. */
#pragma once

#include "base/arena.h"
#include "planner/stage.h"

enum {
    NO_NODE = -1
};

/* A buffer that the plan uses. */
struct plan_storage {
    enum storage_kind {
        STORAGE_UNUSED,   /* of a value that fusion removed */
        STORAGE_RESIDENT, /* the memory of `node` */
        STORAGE_UPLOAD,   /* new, with the host data of `node` */
        STORAGE_NEW,      /* new, and written by a step */
    } kind;
    int node; /* for STORAGE_NEW, the NODE_BLANK that it is, or NO_NODE */
    enum type type;
    int64_t count;
};

struct slot_source {
    int storage;
    int placed_by; /* a NODE_PLACE whose offset moves the binding, or NO_NODE */
};

struct scalar_source {
    int node;              /* a NODE_SCALAR, or NO_NODE for */
    union scalar constant; /* a size or stride */
};

struct planned_step {
    struct step step;
    const struct slot_source *slots;
    const struct scalar_source *scalars;
};

struct plan_root {
    int node, storage;
};

struct plan {
    int refs;
    struct arena arena;
    int n_storages, n_steps, n_roots, n_checks;
    const struct plan_storage *storages;
    struct planned_step *steps;
    const struct plan_root *roots; /* each is contiguous in its storage */
    const int *checks;             /* the NODE_CHECK of each INSTR_CHECK's `ref` */
};

/* Has one reference, which the graph's current scope holds. */
struct plan *plan_make(struct graph *g, const struct stage *stage);
struct plan *plan_ref(struct plan *plan);
/* Takes a struct plan. */
void plan_unref(void *plan);
