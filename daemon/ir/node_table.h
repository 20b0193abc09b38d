/* A side table: one word for each of some nodes. A pass keeps what it works out about nodes in a
 * table of its own, so passes do not disturb each other. */
#pragma once

#include <stddef.h>

#include "ops/op.h"

struct graph;

/* Whichever member the table's owner uses. */
union node_word {
    int index;
    uint64_t id;
    union scalar scalar;
    void *pointer;
};

struct node_entry {
    uint64_t id; /* of the node; 0 in a free entry */
    union node_word word;
};

/* A hash table by a node's id, with linear probing. It starts zeroed, and grows in the graph's
 * current scope. It may outlast its nodes, since no id is used twice. */
struct node_table {
    struct node_entry *entries;
    uint32_t count, capacity; /* the capacity is a power of two, or 0 */
};

/* The entry that has `id`, or the free one where it belongs. The capacity is not 0. */
static inline struct node_entry *node_table_probe(const struct node_table *table, uint64_t id)
{
    /* Fibonacci hashing, which spreads a run of consecutive ids evenly. */
    uint32_t at = (uint64_t)(uint32_t)(id * 0x9e3779b9U) * table->capacity >> 32;
    while (table->entries[at].id != id && table->entries[at].id != 0)
        at = (at + 1) & (table->capacity - 1);
    return &table->entries[at];
}

/* NULL if the node has no word. */
static inline union node_word *node_table_find(const struct node_table *table, uint64_t id)
{
    struct node_entry *entry = table->count ? node_table_probe(table, id) : NULL;
    return entry && entry->id ? &entry->word : NULL;
}

void node_table_grow(struct graph *g, struct node_table *table);

/* The node's word, which is zero if it is new. The pointer holds until the next call. */
static inline union node_word *node_table_add(struct graph *g, struct node_table *table,
                                              uint64_t id)
{
    if (2 * table->count == table->capacity)
        node_table_grow(g, table);
    struct node_entry *entry = node_table_probe(table, id);
    table->count += entry->id == 0;
    entry->id = id;
    return &entry->word;
}
