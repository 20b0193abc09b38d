/* The distinct values of an array, or rows of a table, in ascending order (order.h), found by
 * sorting. Nulls are one value. Results have a pending filter, so nothing is read back yet. */
#pragma once

#include "tensor/tensor.h"

/* Sorted rows, as runs of equal ones. */
struct distinct_runs {
    struct node *order;     /* the rows' numbers, in ascending order of their values */
    struct tensor is_first; /* in that order, whether each row begins a run */
    struct shape shape;     /* of the input, with one element for each row */
};

/* Marks the first of each run of equal rows in settled columns of one axis. */
struct tensor distinct_run_starts(struct graph *g, const struct tensor *columns, int count);

/* Each of these fills in `runs`, for the functions below. */
struct table distinct_table_rows(struct graph *g, struct table table, struct distinct_runs *runs);
/* These take a settled tensor: all its elements, or its slices along the first axis. */
struct tensor distinct_elements(struct graph *g, struct tensor x, struct distinct_runs *runs);
struct tensor distinct_slices(struct graph *g, struct tensor x, struct distinct_runs *runs);

/* For each distinct value, the first row that has it, */
struct tensor distinct_first_rows(struct graph *g, const struct distinct_runs *runs);
/* and how many rows do. This reads the number of values back. */
struct tensor distinct_counts(struct graph *g, const struct distinct_runs *runs);
/* For each row, the place of its value among the distinct ones. */
struct tensor distinct_inverse(struct graph *g, const struct distinct_runs *runs);
