/* The planner's working state. Planning has three phases:
 *  1. choose.c picks the *units*: the nodes that may get memory. Every other node is fused, as part
 *     of an expression, into each unit that uses it.
 *  2. schedule.c puts each unit into a *group*, the draft of a step. It tries existing groups
 *     first: lower.c writes the unit's expression into the group, and says whether that worked.
 *     This one test gives epilogues, row chains, sibling outputs and shared reductions.
 *  3. emit.c drops the stores that no later group reads, and turns groups into steps. */
#pragma once

#include "planner/plan.h"

enum {
    NO_GROUP = -1,
    NO_STORAGE = -1,
    /* What a group may hold, so that its kernel compiles quickly and its arguments fit. */
    GROUP_MAX_CODE = 640,
    GROUP_MAX_ACCESSES = 64,
    GROUP_MAX_SCALARS = 96,
};

struct node_plan {
    bool is_unit;
    int uses; /* by other nodes of the stage */
    int group;
    int storage;
    const int *outputs; /* a NODE_STEP's storages */
    int check;          /* a NODE_CHECK's number */
    /* Within its own group a unit is this instruction, at its row or at its point. */
    int value;
    bool per_row;
};

/* Which element of a node is meant, by its row-major number. */
struct position {
    int instr;            /* computes it; NO_INSTR if it is linear in the point, as */
    struct access access; /* this gives it */
};

struct draft_slot {
    struct slot slot;
    struct slot_source source;
};

struct lowered {
    const struct node *node;
    struct position position;
    int instr;
};

struct group {
    int index;
    enum step_kind kind;
    int rank, row_rank;
    int64_t dims[STEP_MAX_RANK];
    /* The element of a value with one for each point, and of one with one for each row. */
    struct access point, row;
    const struct node *first; /* the unit that it was opened for */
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
    VECTOR(struct lowered) lowered;
    bool refused; /* what was being added does not fit */
};

struct planner {
    struct graph *g;
    const struct stage *stage;
    struct node_plan *nodes;
    VECTOR(struct group *) groups;
    VECTOR(struct storage) storages;
    VECTOR(int) checks; /* the NODE_CHECKs, in order */
};

static inline struct node_plan *plan_of(const struct planner *p, const struct node *node)
{
    return &p->nodes[node->index];
}

static inline bool planner_has(const struct planner *p, const struct node *node,
                               enum stage_flag flag)
{
    return p->stage->flags[node->index] & flag;
}

/* Whether a node that uses it computes it rather than loads it. */
static inline bool is_fused(const struct planner *p, const struct node *node)
{
    return !stage_is_leaf(p->stage, node) && !plan_of(p, node)->is_unit;
}

void choose_units(struct planner *p);
/* The first node under any fused views. */
struct node *beneath_views(const struct planner *p, struct node *node);

void schedule_units(struct planner *p);
/* Made at first use. */
int storage_of(struct planner *p, const struct node *node);
int storage_new(struct planner *p, enum type type, int64_t count);

/* These add to a group and give the index of what they added. Past a limit, or on meeting a value
 * that the group cannot have yet, they set `refused`, after which the group must be restored. */
int group_add_instr(struct planner *p, struct group *group, struct instr instr);
int group_add_access(struct planner *p, struct group *group, const struct access *access);
int group_add_slot(struct planner *p, struct group *group, struct slot slot,
                   struct slot_source source);
int group_add_scalar(struct planner *p, struct group *group, enum type type,
                     struct scalar_source source);
/* The instruction that gives the node's element. A unit that has no group yet is computed. */
int lower(struct planner *p, struct group *group, const struct node *node, const struct access *at);

/* Sets the step's axes and accesses to the group's, on as few axes as `accesses` allow. */
void collapse_axes(const struct group *group, struct step *step, struct access *accesses);
/* Fills in the plan from the groups. */
void emit_plan(struct planner *p, struct plan *plan);
