#include "builtins/table/key_flags.h"

#include "tensor/convert.h"

const bool *key_flags(struct graph *g, struct object given, int n_keys, const char *name)
{
    struct list items = object_to_items(g, &given);
    bool for_each = items.items != &given;
    if (for_each && items.count != n_keys)
        graph_fail(g, E_INVALID, "%s must have a flag for each of the %d keys, not %d", name,
                   n_keys, items.count);
    bool *flags = GRAPH_NEW(g, bool, n_keys);
    for (int i = 0; i < n_keys; i++)
        flags[i] = object_to_bool(g, items.items[for_each ? i : 0], false, name);
    return flags;
}
