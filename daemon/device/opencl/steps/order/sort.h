/* The parts of STEP_SORT's launcher: sort.c chooses a method, which sort_short.c or sort_radix.c
 * launches. Their programs learn a step's types and arrays from their arguments, so they are few,
 * and serve both tiers. */
#pragma once

#include "device/opencl/steps/order/order.h"

struct sort {
    struct launch *launch;
    struct tuning tuning;
    enum type index; /* as index_type gives it */
    int64_t rows, length;
    int passes; /* the bytes of a key that can differ */
    struct sort_arrays arrays;
    cl_mem keys, tags, sorted_keys, sorted_tags; /* NULL where `arrays` says there is none */
};

/* Whether rows are short enough for sort_rows, or few and short enough for sort_runs. */
bool sort_rows_fit(const struct sort *sort);
bool sort_runs_fit(const struct sort *sort);

enum status sort_rows(const struct sort *sort);
enum status sort_runs(const struct sort *sort);
enum status sort_radix(const struct sort *sort);
