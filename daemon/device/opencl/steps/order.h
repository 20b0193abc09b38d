/* What sorts and selections share: the source for keys and entries, in kernels/order/. */
#pragma once

#include "device/opencl/codegen/body.h"
#include "device/opencl/codegen/generator.h"

enum {
    ORDER_MOST_GROUP = 256,   /* an item for each digit */
    ORDER_MOST_SUBGROUP = 32, /* the lanes that a word has bits for */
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
/* The kernels' `flip`. */
int64_t order_flip(const struct step *step);

/* Writes everything up to and including kernels/order/entries.cl. */
void order_write(struct source *source);
/* Defines `name` as the array in the slot of a whole array, seen as elements of `type`. */
void order_write_output(struct source *source, const char *name, const char *type,
                        int whole_arrays);
