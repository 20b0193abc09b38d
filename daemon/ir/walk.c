#include "ir/walk.h"

#include <stdlib.h>

static int compare_ids(const void *a, const void *b)
{
    uint64_t x = (*(struct node *const *)a)->id, y = (*(struct node *const *)b)->id;
    return (x > y) - (x < y);
}

/* Most of a walk is recent nodes, whose ids are close enough together to index a table. */
static void sort_by_id(struct graph *g, struct node_list list)
{
    enum {
        IDS_PER_NODE = 4
    };
    uint64_t n_ids = MIN((uint64_t)list.count * IDS_PER_NODE, g->next_id);
    uint64_t first_id = g->next_id - n_ids;
    struct node **recent = GRAPH_NEW(g, struct node *, n_ids);
    size_t n_placed = 0;
    for (int i = 0; i < list.count; i++) {
        if (list.items[i]->id >= first_id)
            recent[list.items[i]->id - first_id] = list.items[i];
        else
            list.items[n_placed++] = list.items[i];
    }
    if (n_placed > 1)
        qsort(list.items, n_placed, sizeof(struct node *), compare_ids);
    for (uint64_t i = 0; i < n_ids; i++)
        if (recent[i])
            list.items[n_placed++] = recent[i];
}

static inline void reach(struct graph *g, struct node_list *list, struct node_table *seen,
                         struct node *node)
{
    node_table_add(g, seen, node->id);
    if (seen->count > (uint32_t)list->count)
        VECTOR_PUSH(g, *list, node);
}

struct node_walk node_walk(struct graph *g, struct node *const *roots, int count,
                           bool (*follow)(const struct node *node, int input, const void *context),
                           const void *context)
{
    struct node_list list = {0};
    struct node_table indices = {0};
    for (int i = 0; i < count; i++)
        reach(g, &list, &indices, roots[i]);
    for (int next = 0; next < list.count; next++) {
        struct node *node = list.items[next];
        graph_spend(g, 1);
        for (int i = 0; i < node->n_inputs; i++)
            if (follow(node, i, context))
                reach(g, &list, &indices, node->inputs[i]);
    }
    if (list.count > 1)
        sort_by_id(g, list);
    for (int i = 0; i < list.count; i++)
        node_table_probe(&indices, list.items[i]->id)->word.index = i;
    return (struct node_walk){list.count, list.items, indices};
}
