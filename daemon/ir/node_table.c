#include "ir/node_table.h"

#include "ir/graph.h"

enum {
    FIRST_CAPACITY = 16,
    /* Smaller tables grow fourfold, to save time, and larger ones twofold, to save memory. */
    LARGE_CAPACITY = 4096,
};

void node_table_grow(struct graph *g, struct node_table *table)
{
    uint32_t factor = table->capacity < LARGE_CAPACITY ? 4 : 2;
    struct node_table larger = {.count = table->count,
                                .capacity = MAX(factor * table->capacity, FIRST_CAPACITY)};
    larger.entries = GRAPH_NEW(g, struct node_entry, larger.capacity);
    for (uint32_t i = 0; i < table->capacity; i++)
        if (table->entries[i].id)
            *node_table_probe(&larger, table->entries[i].id) = table->entries[i];
    *table = larger;
}
