/* Nodes that run a routine of STEP_TEXT (ops/text_op.def) at each of some points. */
#pragma once

#include "ir/primitives.h"
#include "ops/text_op.h"

#define TEXT_TOO_LONG "a text would be over 2047 MiB long"

enum {
    TEXT_ESTIMATED_BYTES = 16 /* of a text that a dry run has not measured */
};

/* A text for each point. */
struct text_operand {
    struct node *bytes;   /* u8; NULL for no operand */
    struct node *offsets; /* i64: of each entry in `bytes`, and then of their end */
    /* i32: the entry of each point, or one for all. One out of range gives no bytes. If NULL, each
     * point has the entry of its own number, or else the only one. */
    struct node *codes;
};

struct text_call {
    enum text_op op;
    int mode;
    int64_t count; /* of points; 2^31 or more fails cleanly */
    struct text_operand texts[TEXT_OPERANDS];
    struct node *numbers[TEXT_OPERANDS]; /* of 8 bytes: one for each point, or one for all */
    struct node *table;                  /* i32 */
};

/* The same text for every point. Copies the bytes. */
struct text_operand text_operand_of(struct graph *g, const char *bytes, size_t length);

/* The routine's first results, with an element for each point. Each is cut to its type, which has
 * 1, 4 or 8 bytes, and a float is given by its bits. */
struct node **node_text_numbers(struct graph *g, const struct text_call *call,
                                const enum type *types, int n_types);
struct node *node_text_number(struct graph *g, const struct text_call *call, enum type type);

/* The texts that the routine writes, as an entry for each point. It runs twice: to measure them,
 * and, once their size has been read, to write them. */
struct text_operand node_text_entries(struct graph *g, const struct text_call *call);
/* The offsets of texts with these i64 lengths. */
struct node *node_text_offsets(struct graph *g, struct node *lengths);
/* Only the second run: `n_bytes` bytes in which each point's text starts at its offset. */
struct node *node_text_write(struct graph *g, const struct text_call *call, struct node *offsets,
                             int64_t n_bytes);
