/* A stage: the part of a graph that one job computes on one device, in the form that is planned. */
#pragma once

#include "device/user_kernel.h"
#include "ir/walk.h"

enum stage_flag {
    STAGE_ROOT = 1,     /* its memory is wanted afterwards */
    STAGE_RESIDENT = 2, /* is on the device already, so the stage does not look behind it */
    /* Resident and contiguous, and nothing outside the stage will see it again. */
    STAGE_WRITABLE = 4,
};

enum {
    NO_SHARER = -1
};

struct stage {
    struct device *device;
    struct node_walk nodes;
    uint8_t *flags; /* for each node */
    /* Both are zero if all the nodes would fit the device together. */
    uint64_t room_bytes; /* for the arrays of one step */
    int *sharers; /* for each node: the first of several that are in its buffer, or NO_SHARER */
};

/* The elements of an array from `start` up to `end`. */
struct reach {
    int64_t start, end;
};

/* From the lowest to the highest of the elements that some strides lead to. */
struct reach reach_of(int64_t offset, const int64_t *strides, const int64_t *dims, int rank);
/* Of a resident node, from its offset. */
struct reach node_reach(const struct node *node);

static inline uint64_t reach_bytes(struct reach reach, enum type type)
{
    return (uint64_t)(reach.end - reach.start) * type_size(type);
}

/* The node's place in the stage. */
static inline int stage_index(const struct stage *stage, const struct node *node)
{
    return walk_index(&stage->nodes, node);
}

/* The node whose memory, read in order, is that of `node`: it looks through reshapes. */
struct node *node_unwrap(struct node *node, const struct device *device);
/* Whether a step of its own makes it, rather than an expression that is fused into its users. */
bool node_is_step(const struct node *node);
/* Whether the stage needs nothing else for it: it is resident, empty, or has no inputs. */
bool stage_is_leaf(const struct stage *stage, const struct node *node);

/* `roots` are unwrapped. For `dying_from`, see struct runner: older nodes that cost much become
 * roots too, so that later stages need not repeat them. */
struct stage stage_collect(struct graph *g, struct device *device, struct node_list roots,
                           uint64_t dying_from);

struct stage_key {
    int count, capacity;
    int64_t *items;
};

/* Everything that a stage's plan depends on. That leaves out the scalars' values, where in its
 * buffer a slice starts, and, unless memory is short, the device and the buffers. */
struct stage_key stage_key(struct graph *g, const struct stage *stage);
