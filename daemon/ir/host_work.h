/* Work that no device can do. Its inputs come to the host, threads other than the loop's compute
 * its parts, and what they give goes back to the device. It ends a stage, and is never recorded. */
#pragma once

#include <stdatomic.h>

#include "ir/node.h"

enum {
    HOST_WORK_INPUTS = 9,
    HOST_WORK_OUTPUTS = 2,
};

/* Some of the work's points. */
struct work_part {
    int64_t first, end;
    const void *const *inputs;              /* the elements of each; NULL if it has none */
    const atomic_bool *is_stopped;          /* once set, the part should give up soon */
    struct text outputs[HOST_WORK_OUTPUTS]; /* to append its elements to */
};

struct host_work {
    const char *description; /* for a plan */
    int64_t n_points;
    /* Runs on any thread, beside other parts, so it must not touch the graph. */
    enum status (*run)(const void *context, struct work_part *part, struct error *err);
    const void *context;
    struct node *inputs[HOST_WORK_INPUTS]; /* any may be NULL */
    /* Each is the elements of all the parts, in order. */
    int n_outputs;
    struct {
        enum type type;
        int64_t estimate; /* of its length, for a dry run */
    } outputs[HOST_WORK_OUTPUTS];
};
