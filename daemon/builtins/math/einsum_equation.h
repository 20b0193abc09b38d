/* The equation of einsum. A label is a letter or one of the axes that "..." stands for, and a set
 * of labels has a bit for each. */
#pragma once

#include "ir/node.h"

enum {
    /* Those of "..." come first, and then the letters in the order of ASCII. */
    LABEL_COUNT = MAX_RANK + 2 * 26
};

/* The label of each axis of an array. */
struct subscripts {
    int count;
    int labels[MAX_RANK];
};

struct equation {
    struct subscripts *operands, result;
    int64_t sizes[LABEL_COUNT]; /* to which each label's axes broadcast */
};

static inline uint64_t label_bit(int label)
{
    return (uint64_t)1 << label;
}

uint64_t subscripts_set(const struct subscripts *subscripts);
/* Fails if that makes too many. */
void subscripts_add(struct graph *g, struct subscripts *subscripts, int label);
/* Fails unless it fits the shapes of the operands. */
struct equation equation_parse(struct graph *g, const char *text, struct node *const *operands,
                               int count);
