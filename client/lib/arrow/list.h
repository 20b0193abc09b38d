/* Arrow's lists as axes: where each list's items are, and whether all have one length. */
#pragma once

#include "type.h"

/* Some consecutive items of an array. `first` counts from the array's offset. */
struct arrow_range {
    const struct ArrowArray *array;
    int64_t first, count;
};

/* Refuses an array that is shorter than `length`, or lacks a part that reading it needs. */
gpuc_status arrow_list_check(const struct arrow_list *list, const struct ArrowArray *array,
                             int64_t length, gpuc_error *err);
/* The items of one list. Their count is negative if its offsets are impossible. */
struct arrow_range arrow_list_items(const struct arrow_list *list, const struct ArrowArray *array,
                                    int64_t index);
/* Checks the lists of a range at `level`, and those within them, against the type's sizes. The
 * first list that is not null at a level sets its size. */
gpuc_status arrow_list_measure(struct arrow_type *type, int level, struct arrow_range range,
                               gpuc_error *err);
