/* What pandas says of a data frame in its schema's metadata, beyond Arrow's types. */
#pragma once

#include "metadata.h"

/* An index of evenly spaced integers, of which pandas stores only the bounds. */
struct pandas_range {
    const char *name; /* NULL if it has none */
    int64_t start, step, count;
};

/* Starts zeroed, which is also what a table from elsewhere has. */
struct pandas_metadata {
    cJSON *json;
    bool is_unreadable;
    struct pandas_range range;
};

void pandas_metadata_init(struct pandas_metadata *pandas, const struct ArrowSchema *table);
void pandas_metadata_fini(struct pandas_metadata *pandas);
/* Calls `visit` with the name of each ordered categorical. Parquet keeps one of numbers as plain
 * numbers, so only pandas knows of its order. */
void pandas_each_ordered(const struct pandas_metadata *pandas,
                         void (*visit)(void *context, const char *name), void *context);
