/* What sorts and selections share: the source for keys and entries, in kernels/order/. */
#pragma once

#include "device/opencl/codegen/body.h"
#include "device/opencl/codegen/generator.h"

enum {
    ORDER_MOST_GROUP = 256,   /* A radix pass has this many digits, and wants an item for each. */
    ORDER_MOST_SUBGROUP = 32, /* A mask of a subgroup's lanes is one word. */
};

static inline int order_group_size(const struct tuning *tuning)
{
    return MIN(tuning->group_size, ORDER_MOST_GROUP);
}

static inline int order_subgroup_size(const struct tuning *tuning)
{
    return MIN(tuning->group_size, ORDER_MOST_SUBGROUP);
}

/* The size of the step's fused input number `input` in memory; 0 if it has none. */
int order_input_bytes(const struct step *step, int input);
int order_entry_bytes(const struct step *step, const struct tuning *tuning);
/* What the kernels XOR a key's code with: all ones for a descending order, and else 0. */
int64_t order_flip(const struct step *step);

/* Writes SUBGROUP, and what kernels/order/keys.cl and entries.cl require. */
void order_write(struct source *source);
/* Defines `name(s)` as the step's whole array number `array`, seen as elements of `type`. */
void order_write_output(struct source *source, const char *name, const char *type, int array);
