/* What sorts and selections share: the source for keys and entries, in kernels/order/. */
#pragma once

#include "device/opencl/codegen/generator.h"
#include "kernels/order/shape.h"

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

struct key_format order_format(enum type type, bool descending);
int order_code_bytes(struct key_format format);
int order_entry_bytes(int code_bytes, enum type index);

/* Writes SUBGROUP, and what kernels/order/keys.cl and entries.cl require. */
void order_write(struct source *source, int code_bytes);
