/* Free numbers: host numbers that may be different when a recorded request is replayed, such as
 * bound values and fresh seeds. The graph lists how each is worked out from earlier ones, so that a
 * replay can do the same.
 *
 * Objects and scalar nodes name theirs by an index from 1; 0 stands for a number that is the same
 * in every replay. Whatever lets the value of one decide anything must first pin it, and the
 * recording then serves that value alone. */
#pragma once

#include "ops/op.h"

struct graph;

struct free_operand {
    int free;
    union scalar value;
};

struct free_number {
    enum free_kind {
        FREE_INPUT,     /* a bound or stored plain number */
        FREE_SEED,      /* from fresh_seed */
        FREE_CONVERTED, /* the operand, which has to fit `type` */
        FREE_APPLIED,   /* op_apply of the operands */
    } kind;
    enum type type, operand_type;
    enum op op;
    struct free_operand operands[OP_MAX_ARITY]; /* in the list, by their places */
    union scalar value;
    bool is_pinned;
    int n_conversions; /* of it, so far */
};

/* Gives its index. Gives 0 if all its operands are fixed or the graph is not being recorded. */
int free_number_add(struct graph *g, const struct free_number *number);
/* Its place in the graph's list, from 1. 0 for one that is fixed. */
int free_number_place(const struct graph *g, int free);
/* Starts a new list for another recording, in which all earlier numbers are fixed. */
void free_numbers_restart(struct graph *g);
/* Accepts 0. */
void free_number_pin(struct graph *g, int free);

/* Different at each call. */
uint64_t fresh_seed(void);
/* The graph's next seed, as a u64. */
struct free_operand graph_next_seed(struct graph *g);
