#include "tensor/column_index.h"

#include <stddef.h>
#include <string.h>

#include "base/hash.h"

enum {
    MAX_UNINDEXED_COLUMNS = 32
};

/* A hash table with linear probing, which is at most half full. */
struct column_index {
    const char *const *names;
    size_t n_slots;
    int slots[]; /* a column's number plus 1, or 0 */
};

static bool has_index(struct table table)
{
    return table.index && table.index->names == table.names;
}

/* The slot that holds the name, or else the empty one where it belongs. */
static int *find_slot(struct column_index *index, const char *name)
{
    size_t at = XXH3_64bits(name, strlen(name)) % index->n_slots;
    while (index->slots[at] && strcmp(index->names[index->slots[at] - 1], name) != 0)
        at = (at + 1) % index->n_slots;
    return &index->slots[at];
}

int table_find_column(struct table table, const char *name)
{
    if (has_index(table)) {
        int column = *find_slot(table.index, name) - 1;
        return column < table.n_columns ? column : -1;
    }
    for (int i = 0; i < table.n_columns; i++)
        if (strcmp(table.names[i], name) == 0)
            return i;
    return -1;
}

struct table table_indexed_with_room(struct graph *g, struct table table, int room)
{
    if (room <= MAX_UNINDEXED_COLUMNS || has_index(table))
        return table;
    size_t n_slots = 2 * (size_t)room;
    table.index = graph_alloc(g, 1, sizeof(*table.index) + n_slots * sizeof(int));
    table.index->names = table.names;
    table.index->n_slots = n_slots;
    for (int i = 0; i < table.n_columns; i++, graph_spend(g, 1))
        *find_slot(table.index, table.names[i]) = i + 1;
    return table;
}

struct table table_indexed(struct graph *g, struct table table)
{
    return table_indexed_with_room(g, table, table.n_columns);
}

void table_index_last(struct table table)
{
    if (has_index(table))
        *find_slot(table.index, table.names[table.n_columns - 1]) = table.n_columns;
}
