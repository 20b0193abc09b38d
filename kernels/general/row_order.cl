/* Joins a part of a row in the order that a `struct row_order` describes, and so to the bits of the
 * fused program that has that order.
 *
 * Either program may join the identity where the other does not. That changes only a sum of -0,
 * and both start their totals from 0. */
#ifndef GENERAL_ROW_ORDER_CL
#define GENERAL_ROW_ORDER_CL

#include "general/row_terms.cl"

#define T scalar_accumulators
#include "common/lane_join.cl"

/* Adds leaf number `leaf` to a tree that joins neighbours, and gives the largest subtree that it
 * completes. `pending` has a subtree for each level. */
INLINE state add_leaf(state *pending, int leaf, state subtree)
{
#if FLOAT_TERMS
    int level = 0;
    for (; leaf >> level & 1; level++)
        subtree = JOIN(pending[level], subtree);
    return pending[level] = subtree;
#else
    return *pending = leaf ? JOIN(*pending, subtree) : subtree; /* any order will do */
#endif
}

/* A tree that joins each half to the other joins neighbours, if the leaves' bits are reversed. */
INLINE int reversed(int leaf, int width)
{
    return (int)(0xf7b3d591e6a2c480UL >> 4 * leaf & 15) * width >> 4;
}

/* What one lane joins: the units of a span from `first`, `lanes` apart. */
struct walk {
    struct unit_span span;
    long first, end;
    int width, batch, lanes;
    bool pairwise;
    long saved_parts;
};

/* Pairwise, each point is a leaf. Otherwise a leaf is one point of every unit, taken in turn. */
INLINE state join_batch(const struct row *row, const struct walk *walk)
{
    const int leaves = walk->pairwise ? walk->batch * walk->width : walk->width;
    const int leaf_units = walk->pairwise ? 1 : walk->batch, width_log2 = 31 - clz(walk->width);
    state pending[ORDER_TREE_LEVELS], tree = NOTHING;
    for (int leaf = 0; leaf < leaves; leaf++) {
        const int in_unit = walk->pairwise ? leaf & (walk->width - 1) : reversed(leaf, walk->width);
        long unit = walk->first + (leaf >> width_log2) * walk->lanes;
        const long end = min(walk->end, unit + leaf_units * walk->lanes);
        state terms = NOTHING;
        for (; unit < end; unit += walk->lanes)
            terms =
                JOIN(terms, walk->saved_parts
                                ? row->saved[element_of(row, walk->saved_parts, unit)]
                                : term_at(row, unit_position(row, walk->span, walk->width, unit) +
                                                   in_unit));
        tree = add_leaf(pending, leaf, terms);
    }
    return tree;
}

INLINE state join_walk(const struct row *row, struct walk walk)
{
    state total = NOTHING, lost = total;
    for (; walk.first < walk.end; walk.first += walk.lanes * walk.batch)
        total = scalar_accumulators_absorb(total, join_batch(row, &walk), &lost);
    return total;
}

/* One lane's share of a part: of its single points, and of its vectors. */
INLINE state join_lane(const struct row *row, long part, int lane)
{
    const struct row_order *order = &row->shape->order;
    state total = NOTHING;
    struct unit_span span = order->along.scalar;
#pragma unroll 1
    for (int vectors = 0; vectors < 2; vectors++, span = order->along.vector) {
        const struct unit_range run = share_of(span, part);
        const int width = vectors ? order->width : 1;
        const bool pairwise = width == order->width && row->in_block < order->pairwise_rows;
        total = JOIN(total, join_walk(row, (struct walk){span, run.begin + lane, run.end, width,
                                                         order->batch, 1 << order->lanes_log2,
                                                         pairwise, row->shape->saved_parts}));
    }
    return total;
}

/* A work-group's share of the rows, and the part of each that it takes. */
struct rows_task {
    struct lane_group lane_group;
    int lane_groups, lane_group_number;
    long first_row, end_row, part;
};

/* Neighbouring items read neighbouring memory, as in lane_group_of(). */
INLINE struct rows_task rows_task_of(const struct rows_shape *shape, local state *scratch)
{
    const int lanes_log2 = SERIAL ? 0 : min((int)shape->order.lanes_log2, GROUP_LOG2);
    const int lanes = 1 << lanes_log2, lane_groups = GROUP >> lanes_log2;
    const bool across = shape->layout.side.value > 1;
    struct rows_task task = {
        {across ? ITEM >> (GROUP_LOG2 - lanes_log2) : ITEM & (lanes - 1), lanes,
         across ? lane_groups : 1, scratch},
        lane_groups,
        across ? ITEM & (lane_groups - 1) : ITEM >> lanes_log2,
        .part = get_group_id(0),
    };
    task.first_row = divide(&task.part, shape->row_shares) * shape->group_rows;
    task.end_row = min(task.first_row + shape->group_rows, shape->layout.rows);
    return task;
}

#endif
