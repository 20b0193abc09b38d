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

struct stage {
    struct device *device;
    struct node_walk nodes;
    uint8_t *flags; /* for each node */
};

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

/* Everything that a stage's plan depends on. That leaves out the device, the buffers, the
 * scalars' values, and where in its buffer a slice starts. */
struct stage_key stage_key(struct graph *g, const struct stage *stage);
