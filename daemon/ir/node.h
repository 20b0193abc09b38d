/* Nodes: lazy arrays of a plain type, without nulls, each made by one primitive from earlier
 * ones. Nothing runs until a result or a size is needed, and the planner then fuses what it can,
 * so composing many small nodes is the normal way to write an operation.
 *
 * primitives.h makes nodes. A node holds only what defines it and where its memory is: what a pass
 * works out about nodes goes in a side table (node_table.h). */
#pragma once

#include "ir/graph.h"
#include "ir/step_spec.h"

enum node_kind {
    NODE_MEMORY,
    NODE_DATA,
    NODE_SCALAR,
    NODE_IOTA,
    NODE_BLANK,
    NODE_MAP,
    NODE_CHECK,
    NODE_VIEW,
    NODE_GATHER,
    NODE_COPY,
    NODE_REDUCE,
    NODE_SCAN,
    NODE_MATMUL,
    NODE_CONVOLVE,
    NODE_PLACE,
    NODE_EXTEND,
    NODE_TRANSFER,
    NODE_STEP,
    NODE_OUTPUT,
};

struct node {
    enum node_kind kind;
    enum type type;
    struct shape shape;
    int64_t count;
    uint64_t id;           /* greater than those of its inputs */
    struct device *device; /* NULL if it can be computed on whichever device uses it */
    int n_inputs;
    struct node **inputs;

    /* What it does with them. */
    union {
        enum op op;                 /* MAP */
        struct free_operand number; /* SCALAR: read it with node_scalar_value */
        const void *data;           /* DATA */
        struct layout layout;       /* VIEW, PLACE */
        enum precision precision;   /* MATMUL */
        int64_t spare;              /* BLANK: room to leave after it, in elements */
        int output;                 /* OUTPUT: which one of its input, a STEP */
        struct {
            enum reduce_op op;
            unsigned axes;
        } reduce; /* REDUCE, SCAN */
        /* CONVOLVE: a MATMUL whose batches are its second axis, and whose first input is its third
         * one unfolded. */
        struct {
            enum precision precision;
            const struct windows *windows;
        } convolve;
        struct {
            enum status status;
            const char *message;
            struct site site;
        } check;
        /* STEP. Its inputs are the fused inputs, inputs, scalars and starts of `spec`, in that
         * order. */
        struct {
            const struct step_spec *spec;
            struct node **outputs;
        } step;
    };
    int64_t label;    /* of a VIEW that node_label made, which tells it from equal views; else 0 */
    bool fills_blank; /* a PLACE over elements that had no value yet */
    bool hides_channels_last; /* a VIEW that channels_last.h marked */
    bool has_checks;          /* it, or an element-wise node that it is made from, is a CHECK */

    struct view memory; /* no buffer until it has been realized */

    /* The bookkeeping of the scope that owns it. */
    struct scope *scope;
    struct node *older;       /* in the scope's list */
    struct node *next_shared; /* in its bucket of the scope's hash table */
    uint64_t hash;
};

/* Grows in the graph's memory. Starts zeroed. */
struct node_list {
    int count, capacity;
    struct node **items;
};

/* Of a NODE_STEP. */
static inline const struct step_traits *node_step_traits(const struct node *node)
{
    return &step_traits[node->step.spec->kind];
}

/* Of a NODE_SCALAR. */
static inline union scalar node_scalar_value(struct graph *g, const struct node *node)
{
    free_number_pin(g, node->number.free);
    return node->number.value;
}

/* Whether its values are in `device`'s memory. */
static inline bool node_is_on(const struct node *node, const struct device *device)
{
    return node->memory.buffer && node->memory.buffer->device == device;
}

/* Takes a reference of its own. */
void node_set_memory(struct node *node, struct buffer *buffer, const struct layout *layout);
/* Whether `node` is a view of all its input's elements in their order. */
bool node_is_reshape(const struct node *node);
/* Whether it is such a view but for repeating each element along added last axes. */
bool node_is_stretch(const struct node *node);

/* The node's note of that kind, or NULL. */
static inline const union node_word *node_note(const struct node *node, enum node_note_kind kind)
{
    return node_table_find(&node->scope->notes[kind], node->id);
}

void node_set_note(struct graph *g, const struct node *node, enum node_note_kind kind,
                   union node_word word);

/* Whether its one value is known on the host: it is a scalar, or graph_read has read it. */
static inline bool node_was_read(const struct node *node)
{
    return node->kind == NODE_SCALAR || node_note(node, NOTE_READ_VALUE);
}
