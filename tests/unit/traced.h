/* Tracing on the mock device with no script, for tests that call the daemon's layers directly. */
#pragma once

#include "tensor/tensor.h"

#define NULL_VALUE INT64_MIN
#define COLUMN(g, ...) \
    column_of(g, (const int64_t[]){__VA_ARGS__}, ARRAY_LEN(((const int64_t[]){__VA_ARGS__})))

/* An i64 column, null at each NULL_VALUE. */
struct tensor column_of(struct graph *g, const int64_t *values, int count);
/* These compute their values, and give text such as "1 null 3" and "a: 1 2; b: 3 4". */
const char *show_column(struct graph *g, struct tensor column);
const char *show_table(struct graph *g, struct table table);

/* Runs `body` as one request, which must succeed, and polls in place of the daemon's loop. */
void with_graph(void (*body)(struct graph *g, void *context), void *context);
