/* Gives each call of a batch its part of the results.
 *
 * One run cannot tell an axis that is as long as the padded rows from one that only happens to be,
 * so its shapes are compared with those of an earlier run at another length. */
#pragma once

#include "request/pipeline.h"

enum {
    BATCH_MAX_ARRAYS = 16 /* in a call's results, counting each column */
};

/* What one run gave. */
struct batch_shapes {
    int64_t length; /* of its arguments */
    int count;      /* 0 unless every array has a row for each row of the arguments */
    struct shape items[BATCH_MAX_ARRAYS];
};

struct batch_part {
    int64_t first_row, rows, length;
};

void batch_shapes_of(const struct pipeline_output *output, struct batch_part whole,
                     struct batch_shapes *shapes);
/* Turns a run's shapes into those for a part of it. False if `other` does not settle them. */
bool batch_shapes_narrow(struct batch_shapes *shapes, const struct batch_shapes *other,
                         struct batch_part part);
/* Views of `whole` from `first_row`, with those shapes, which `request` then holds. */
enum status batch_split(struct request *request, const struct pipeline_output *whole,
                        int64_t first_row, const struct batch_shapes *shapes,
                        struct pipeline_output *output);
