/* The planner's working state. Planning has three phases:
 *  1. choose.c picks the *stored nodes*: those that may get memory. Every other node is fused, as
 *     part of an expression, into each stored node that uses it.
 *  2. schedule.c puts each stored node into a *step draft*. It tries existing drafts first:
 *     lower.c writes the node's expression into the draft, and says whether that worked. This one
 *     test gives epilogues, row chains, sibling outputs and shared reductions.
 *  3. emit.c drops the stores that no later draft reads, and turns drafts into steps.
 * If a step then needs more memory than the device has (footprint.c), the stage is planned again,
 * with drafts that must fit. */
#pragma once

#include "planner/plan.h"
#include "planner/stage.h"

enum {
    NO_DRAFT = -1,
    NO_STORAGE = -1,
    /* What a draft may hold, so that its kernel compiles quickly and its arguments fit. */
    DRAFT_MAX_CODE = 640,
    DRAFT_MAX_ACCESSES = 64,
    DRAFT_MAX_SCALARS = 96,
};

struct node_plan {
    bool is_stored;
    int uses; /* by other nodes of the stage */
    int draft;
    int storage;
    const int *outputs; /* a NODE_STEP's storages */
    int last_search;    /* the number of the last search for dependencies that reached it */
    int check;          /* a NODE_CHECK's number */
    int scalar;         /* its number as a scalar input, or NO_INPUT */
    /* Within its own draft a stored node is this instruction, at its row or at its point. */
    int value;
    bool per_row;
};

/* Which element of a node is meant, by its row-major number. */
struct element_position {
    int instr;            /* the one that computes the number, or NO_INSTR */
    struct access access; /* gives the number if there is no instruction */
};

struct draft_slot {
    struct slot slot;
    struct slot_source source;
};

struct lowered_node {
    const struct node *node;
    struct element_position position;
    int instr;
};

struct step_draft {
    int index;
    enum step_kind kind;
    const struct step_traits *traits; /* of its kind */
    int rank, row_rank;
    int64_t dims[STEP_MAX_RANK];
    /* How to index an array that has an element for each point, and one that has one for each row.
     */
    struct access point, row;
    const struct node *first; /* the stored node that it was opened for */
    bool closed;              /* its outputs are complete only when it ends, so nothing joins */

    VECTOR(struct instr) code;
    VECTOR(struct access) accesses;
    VECTOR(struct draft_slot) slots;
    VECTOR(struct scalar_source) scalars;
    VECTOR(enum type) scalar_types;
    VECTOR(struct accumulator) accumulators;
    VECTOR(struct store) stores;
    VECTOR(int) fused_inputs;
    VECTOR(int) whole_arrays;
    struct step_params params;
    const struct user_call *user;
    VECTOR(struct lowered_node) lowered;
    bool refused; /* what was being added does not fit */
};

struct planner {
    struct graph *g;
    const struct stage *stage;
    struct node_plan *nodes;
    VECTOR(struct step_draft *) drafts;
    VECTOR(struct plan_storage) storages;
    VECTOR(int) inputs[INPUT_KIND_COUNT]; /* their nodes' places in the stage */
    int n_searches;
    bool minds_memory; /* it refuses a draft that does not fit the device */
    bool overflows;    /* a step that it has emitted does not fit */
};

static inline struct node_plan *plan_of(const struct planner *p, const struct node *node)
{
    return &p->nodes[stage_index(p->stage, node)];
}

static inline bool planner_has(const struct planner *p, const struct node *node,
                               enum stage_flag flag)
{
    return p->stage->flags[stage_index(p->stage, node)] & flag;
}

/* Whether a node that uses it computes it rather than loads it. */
static inline bool is_fused(const struct planner *p, const struct node *node)
{
    return !stage_is_leaf(p->stage, node) && !plan_of(p, node)->is_stored;
}

/* These give the number of the plan's input that comes from the node. The second adds it once. */
int planner_add_input(struct planner *p, enum input_kind kind, const struct node *node);
int planner_scalar_input(struct planner *p, const struct node *node);

void choose_stored_nodes(struct planner *p);
/* The first node under any fused views. */
struct node *beneath_views(const struct planner *p, struct node *node);

void schedule_stored_nodes(struct planner *p);
/* Made at first use. */
int storage_of(struct planner *p, const struct node *node);
int storage_new(struct planner *p, const struct node *node, enum type type, int64_t count);
/* Says that the node is in a storage that was made for another. */
void storage_assign(struct planner *p, const struct node *node, int storage);

/* These add to a draft and give the index of what they added. Past a limit, or on meeting a value
 * that the draft cannot have yet, they set `refused`, after which the draft must be restored. */
int draft_add_instr(struct planner *p, struct step_draft *draft, struct instr instr);
int draft_add_access(struct planner *p, struct step_draft *draft, const struct access *access);
int draft_add_slot(struct planner *p, struct step_draft *draft, struct slot slot,
                   struct slot_source source);
int draft_add_scalar(struct planner *p, struct step_draft *draft, enum type type,
                     struct scalar_source source);
/* The instruction that gives the node's element. A stored node with no draft yet is computed. */
int lower(struct planner *p, struct step_draft *draft, const struct node *node,
          const struct access *at);

/* The elements that the draft uses through one of its slots, from the binding's offset. */
struct reach draft_slot_reach(const struct planner *p, const struct step_draft *draft, int slot);
/* Whether its arrays fit the device together. Slots with a negative number, if given, are left out.
 */
bool draft_fits(struct planner *p, const struct step_draft *draft, const int *slot_numbers);
/* Whether it has `refused` set, or does not fit where the planner minds that. */
bool draft_is_refused(struct planner *p, const struct step_draft *draft);

/* Sets the step's axes and accesses to the draft's, on as few axes as `accesses` allow. */
void collapse_axes(const struct step_draft *draft, struct step *step, struct access *accesses);
/* Fills in the plan from the drafts. */
void emit_plan(struct planner *p, struct plan *plan);
