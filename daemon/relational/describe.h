/* Summary statistics of a table's columns. */
#pragma once

#include "tensor/tensor.h"

/* A row for each column: column, type, count, nulls, and then as f64 mean, std, min, q25, median,
 * q75 and max, which are null unless it holds numbers. `std` is that of a sample. */
struct table describe_table(struct graph *g, struct table table);
