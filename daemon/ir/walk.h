/* Listing the nodes that some others are made from. A walk leaves no mark on them, so it stays
 * valid while nodes are made and other walks are taken. */
#pragma once

#include "ir/node.h"

/* In the memory of the scope in which it was taken. */
struct node_walk {
    int count;
    struct node **items;       /* inputs first */
    struct node_table indices; /* each node's place in `items` */
};

/* The nodes that `roots` lead to, themselves included. `follow` says whether to go from a node to
 * one of its inputs. */
struct node_walk node_walk(struct graph *g, struct node *const *roots, int count,
                           bool (*follow)(const struct node *node, int input, const void *context),
                           const void *context);

/* The place of a node that the walk reached. A pass indexes arrays of its own by it. */
static inline int walk_index(const struct node_walk *walk, const struct node *node)
{
    return node_table_probe(&walk->indices, node->id)->word.index;
}
