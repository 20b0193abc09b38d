/* Giving tensors one dictionary, by putting theirs one after another. The first keeps its codes,
 * and its buffers are extended where they have room. */
#include "ir/dry_run.h"
#include "tensor/dictionary/internal.h"

enum {
    /* A dictionary with more entries than this for each element first drops those not in use. That
     * bounds the memory of a rolling window, at a constant cost for each row that passes. */
    ENTRIES_WORTH_DROPPING = 2,
    /* New texts are looked up in a dictionary whose entries serve this many elements each, since
     * they are likely to be there, unless it is too long to hash for every append. */
    USES_WORTH_LOOKING_UP = 4,
    MAX_LOOKED_UP_ENTRIES = 1 << 21,
};

static void drop_unused(struct graph *g, struct tensor *tensors, int count)
{
    struct node_table n_elements = {0};
    for (int i = 0; i < count; i++)
        node_table_add(g, &n_elements, tensors[i].dictionary->kept->id)->scalar.i +=
            tensor_size(tensors[i]);
    for (int i = 0; i < count; i++) {
        tensors[i] = texts_unpicked(g, tensors[i]);
        int64_t n_own = node_table_find(&n_elements, tensors[i].dictionary->kept->id)->scalar.i;
        if (n_elements.count > 1 && texts_are_sparse(tensors[i], n_own, ENTRIES_WORTH_DROPPING))
            tensors[i] = texts_trim(g, tensors[i]);
    }
}

static struct entries entries_concatenate(struct graph *g, const struct entries *parts, int count)
{
    struct node **bytes = GRAPH_NEW(g, struct node *, count);
    struct node **offsets = GRAPH_NEW(g, struct node *, count);
    int64_t size_bytes = 0;
    for (int i = 0; i < count; i++) {
        bytes[i] = parts[i].bytes;
        offsets[i] = parts[i].offsets;
        if (i > 0)
            offsets[i] = node_binary_int(
                g, OP_ADD, node_slice(g, offsets[i], 0, 1, entries_count(parts[i]), 1), size_bytes);
        size_bytes += bytes[i]->count;
    }
    return (struct entries){node_concatenate(g, bytes, count, 0),
                            node_concatenate(g, offsets, count, 0)};
}

/* Adds to the first tensor's dictionary only what it lacks of the second's, so it stays distinct,
 * and stays the same if it lacks nothing. False if that was not done. */
static bool add_missing(struct graph *g, struct tensor pair[2])
{
    int64_t count = texts_facts(pair[0]).count;
    if (texts_are_on_host(pair[0]) || count > MAX_LOOKED_UP_ENTRIES ||
        count * USES_WORTH_LOOKING_UP > tensor_size(pair[0]))
        return false;
    struct entries parts[] = {texts_entries(g, pair[0]), texts_entries(g, pair[1])};
    struct node *codes = entries_find(g, parts[0], parts[1]);
    if (!codes)
        return false;
    struct node *is_new = node_binary_int(g, OP_LT, codes, 0), *size = node_count_marks(g, is_new);
    graph_realize(g, (struct node *[]){codes, size}, 2);
    int64_t n_new = graph_read_size(g, size, estimate_part(codes->count));
    if (n_new > 0) {
        bool is_distinct = parts[0].is_distinct && parts[1].is_distinct;
        parts[1] = entries_take(g, parts[1],
                                node_compact(g, is_new, node_numbers(g, codes->count), n_new));
        struct entries whole = entries_concatenate(g, parts, 2);
        whole.is_distinct = is_distinct;
        pair[0].dictionary = dictionary_of_entries(g, whole);
        codes = node_select(
            g, is_new, node_binary_int(g, OP_ADD, node_places(g, is_new), entries_count(parts[0])),
            codes);
    }
    pair[1].planes[0] = texts_spread(g, pair[1], codes);
    pair[1].dictionary = pair[0].dictionary;
    return true;
}

void texts_unify(struct graph *g, struct tensor *tensors, int count)
{
    if (count == 1 || texts_unify_on_host(g, tensors, count))
        return;
    drop_unused(g, tensors, count);
    if (count == 2 && tensors[0].dictionary->kept != tensors[1].dictionary->kept &&
        add_missing(g, tensors))
        return;
    VECTOR(struct entries) parts = {0};
    struct node_table ends = {0}; /* of each dictionary's entries among all */
    const struct traced_dictionary *whole = tensors[0].dictionary;
    int64_t n_entries = 0;
    for (int i = 0; i < count; i++, graph_spend(g, 1)) {
        int64_t n_own = texts_facts(tensors[i]).count;
        if (n_own == 0)
            continue;
        int64_t *end = &node_table_add(g, &ends, tensors[i].dictionary->kept->id)->scalar.i;
        if (*end == 0) {
            *end = n_entries += n_own;
            whole = tensors[i].dictionary;
            VECTOR_PUSH(g, parts, texts_entries(g, tensors[i]));
        }
        if (*end > n_own)
            tensors[i].planes[0] =
                node_binary_int(g, OP_ADD, tensor_data(tensors[i]), *end - n_own);
    }
    if (parts.count > 1)
        whole = dictionary_of_entries(g, entries_concatenate(g, parts.items, parts.count));
    for (int i = 0; i < count; i++)
        tensors[i].dictionary = whole;
}
