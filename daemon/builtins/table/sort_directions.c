#include "builtins/table/sort_directions.h"

#include "tensor/convert.h"

const bool *sort_directions(struct graph *g, struct object given, int n_keys)
{
    struct list flags = object_to_items(g, &given);
    bool for_each = flags.items != &given;
    if (for_each && flags.count != n_keys)
        graph_fail(g, E_INVALID, "descending must have a flag for each of the %d keys, not %d",
                   n_keys, flags.count);
    bool *descending = GRAPH_NEW(g, bool, n_keys);
    for (int i = 0; i < n_keys; i++)
        descending[i] = object_to_bool(g, flags.items[for_each ? i : 0], false, "descending");
    return descending;
}
