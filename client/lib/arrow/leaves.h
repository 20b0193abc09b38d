/* A table's stored columns. A struct among them stands for its fields, which are called name.field,
 * and are null wherever it is. */
#pragma once

#include "column.h"

enum {
    MAX_STRUCT_DEPTH = 16
};

struct arrow_leaf {
    char *name;
    const struct ArrowSchema *schema;
    int depth;
    int64_t path[MAX_STRUCT_DEPTH]; /* which child to take at each level */
};

/* Starts zeroed, and points into the schema. */
struct arrow_leaves {
    struct arrow_leaf *items;
    size_t count;
};

gpuc_status arrow_leaves_init(struct arrow_leaves *leaves, const struct ArrowSchema *table,
                              gpuc_error *err);
void arrow_leaves_fini(struct arrow_leaves *leaves);
/* As arrow_column_append, for that leaf of a batch. */
gpuc_status arrow_leaf_append(const struct arrow_leaf *leaf, struct arrow_column *column,
                              const struct ArrowArray *batch, bool may_share, gpuc_error *err);
