#include "relational/keys/planes.h"

#include "tensor/decimal/decimal.h"
#include "tensor/decimal/magnitude.h"

bool keys_need_splitting(const struct tensor *keys, int count)
{
    for (int i = 0; i < count; i++)
        if (keys[i].planes[1])
            return true;
    return false;
}

static bool needs_both_planes(struct graph *g, struct tensor key)
{
    return key.planes[1] && magnitude_find(g, key.planes[0]) == MAGNITUDE_UNKNOWN;
}

static void split_key(struct graph *g, struct tensor key, bool both, struct tensor *parts)
{
    parts[0] = key;
    if (!key.planes[1])
        return;
    struct node *planes[] = {both ? key.planes[1] : node_cast(g, key.planes[0], TYPE_I64),
                             key.planes[0]};
    for (int i = 0; i <= both; i++)
        parts[i] =
            (struct tensor){dtype_of(planes[i]->type), {planes[i]}, key.valid, .keep = key.keep};
}

struct split_keys keys_split(struct graph *g, const struct tensor *keys,
                             const struct tensor *others, int count)
{
    int most = MAX_PLANES * count;
    struct split_keys split = {0, GRAPH_NEW(g, struct tensor, most),
                               others ? GRAPH_NEW(g, struct tensor, most) : NULL,
                               GRAPH_NEW(g, struct tensor, count), GRAPH_NEW(g, int, most)};
    for (int i = 0; i < count; i++) {
        bool both = needs_both_planes(g, keys[i]) || (others && needs_both_planes(g, others[i]));
        split.given[i] = keys[i];
        split_key(g, keys[i], both, split.keys + split.count);
        if (others)
            split_key(g, others[i], both, split.others + split.count);
        for (int part = 0; part <= both; part++)
            split.sources[split.count++] = i;
    }
    return split;
}

void keys_join(struct graph *g, const struct split_keys *split, const struct tensor *values,
               struct tensor *keys)
{
    for (int i = 0; i < split->count; i++) {
        int source = split->sources[i];
        keys[source] = values[i];
        if (!split->given[source].planes[1])
            continue;
        struct digits digits = decimal_digits(g, split->given[source]);
        bool both = i + 1 < split->count && split->sources[i + 1] == source;
        digits.high = both ? tensor_data(values[i++]) : NULL;
        digits.low = tensor_data(values[i]);
        keys[source] = decimal_make(g, values[i], split->given[source].dtype, digits, "a key");
    }
}
