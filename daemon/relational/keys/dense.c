/* Codes that lie far apart are numbered through a hash table while that fits a device's cache.
 * Past that every probe would be a trip to memory, and sorting the rows costs less. */
#include "relational/keys/dense.h"

#include "relational/order.h"
#include "tensor/filter.h"

enum {
    LEAST_TRIED_CAPACITY = 1 << 14,
    MOST_TRIED_CAPACITY = 1 << 22,
    /* With fewer rows for each key, sorting the keys is most of the work of sorting the rows. */
    LEAST_ROWS_PER_SLOT = 4,
};

static struct node *no_key(struct graph *g)
{
    return node_integer(g, TYPE_U64, (int64_t)HASH_NO_KEY);
}

static struct node *hash_keys(struct graph *g, struct row_codes codes)
{
    return codes.live ? node_select(g, codes.live, codes.code, no_key(g)) : codes.code;
}

static int64_t power_of_two_from(int64_t least)
{
    int64_t power = 2;
    while (power < least)
        power *= 2;
    return power;
}

/* False if the keys are too many. A join's probes need a table whatever its size. */
static bool fill_table(struct graph *g, const struct partial_codes *partial,
                       struct hash_table *table)
{
    struct node *keys = hash_keys(g, partial->rows);
    int64_t enough = power_of_two_from(2 * keys->count);
    int64_t tried = power_of_two_from(keys->count / LEAST_ROWS_PER_SLOT);
    tried = MIN(MAX(tried, LEAST_TRIED_CAPACITY), MOST_TRIED_CAPACITY);
    bool must_fit = partial->probes.code || enough <= tried;
    *table = node_hash_insert(g, keys, must_fit ? enough : tried);
    union scalar is_full = {0};
    if (!must_fit)
        graph_read(g, &table->is_full, 1, &is_full);
    return !is_full.i;
}

static struct node *kept(struct graph *g, struct node *values, struct node *keep)
{
    struct tensor kept = tensor_of(values);
    kept.keep = keep;
    return tensor_data(tensor_settle(g, kept));
}

/* The indices that sort some of the codes. */
static struct node *sort_codes(struct graph *g, const struct partial_codes *partial,
                               struct node *codes, struct node *keep, struct node **sorted)
{
    int bits = 64 - __builtin_clzll(partial->highest | 1);
    codes = node_cast(g, codes, bits <= 32 ? TYPE_U32 : TYPE_U64);
    struct node *order = order_argsort_codes(g, kept(g, codes, keep), bits, sorted);
    return keep ? node_gather(g, kept(g, node_iota(g, &keep->shape), keep), order) : order;
}

/* An array of `count` with `values` at `places`, and `otherwise` elsewhere. */
static struct node *placed(struct graph *g, struct node *values, struct node *places, int64_t count,
                           int64_t otherwise)
{
    struct node *filler = node_pin(g, node_integer(g, values->type, otherwise), places->device);
    return node_scatter(g, REDUCE_SET, node_broadcast(g, filler, &(struct shape){1, {count}}),
                        places, values);
}

/* A row's code becomes its key's place among the table's keys in order. HASH_NO_KEY, one slot past
 * the end, is the last. */
static void number_by_rank(struct graph *g, struct partial_codes *partial,
                           const struct hash_table *table)
{
    struct node *is_used = node_binary(g, OP_NE, table->keys, no_key(g)), *sorted = NULL;
    struct node *slots = sort_codes(g, partial, table->keys, is_used, &sorted);
    struct node *ranks = node_cast(g, node_iota(g, &slots->shape), row_number_type(slots->count));
    ranks = placed(g, ranks, slots, table->keys->count + 1, slots->count);
    partial->rows.code =
        node_cast(g, node_gather(g, ranks, node_cast(g, table->slots, TYPE_I64)), TYPE_U64);
    partial->highest = (uint64_t)slots->count;
    partial->decoder = key_decoder_of_list(g, partial->decoder, sorted);
}

static void number_by_slot(struct graph *g, struct partial_codes *partial,
                           const struct hash_table *table)
{
    partial->rows.code = node_cast(g, table->slots, TYPE_U64);
    partial->highest = (uint64_t)table->keys->count;
    partial->decoder = key_decoder_of_list(g, partial->decoder, table->keys);
    if (!partial->probes.code)
        return;
    struct node *found = node_hash_find(g, table->keys, hash_keys(g, partial->probes));
    struct node *is_found = node_binary_int(g, OP_NE, found, -1);
    partial->probes = (struct row_codes){node_cast(g, found, TYPE_U64),
                                         node_both(g, partial->probes.live, is_found)};
}

/* Whether each of some sorted values differs from the one before it. */
static struct node *run_starts(struct graph *g, struct node *sorted)
{
    struct node *places = node_iota(g, &sorted->shape);
    struct node *before = code_look_up(g, sorted, node_binary_int(g, OP_SUB, places, 1));
    return node_binary(g, OP_OR, node_binary_int(g, OP_EQ, places, 0),
                       node_binary(g, OP_NE, sorted, before));
}

/* The codes in the rows' own order take a scatter, which runs only if something asks for them. */
static struct sorted_rows number_by_sort(struct graph *g, struct partial_codes *partial)
{
    struct node *sorted = NULL;
    struct node *order = sort_codes(g, partial, partial->rows.code, partial->rows.live, &sorted);
    graph_realize(g, (struct node *[]){order, sorted}, 2);
    struct node *starts = run_starts(g, sorted);
    struct node *distinct = kept(g, sorted, starts);
    struct node *codes = node_scan(g, node_cast(g, starts, row_number_type(order->count)), 0);
    graph_realize(g, (struct node *[]){distinct, codes}, 2);
    codes = node_binary_int(g, OP_SUB, codes, 1);
    partial->rows.code =
        node_cast(g, placed(g, codes, order, partial->rows.code->count, 0), TYPE_U64);
    partial->highest = (uint64_t)distinct->count - 1;
    partial->decoder = key_decoder_of_list(g, partial->decoder, distinct);
    return (struct sorted_rows){order, node_cast(g, codes, TYPE_I64)};
}

struct sorted_rows partial_codes_make_dense(struct graph *g, struct partial_codes *partial,
                                            bool ordered)
{
    struct hash_table table;
    if (!fill_table(g, partial, &table))
        return number_by_sort(g, partial);
    if (ordered)
        number_by_rank(g, partial, &table);
    else
        number_by_slot(g, partial, &table);
    return (struct sorted_rows){0};
}
