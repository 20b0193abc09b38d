/* Comparing the texts of two tensors without giving them one dictionary, and hashing them. */
#include "ir/dry_run.h"
#include "tensor/dictionary/internal.h"

enum {
    /* With more entries than this for each element, only those in use are hashed. */
    ENTRIES_WORTH_DROPPING = 4
};

static struct node *compare_texts(struct graph *g, int64_t count, struct text_operand a,
                                  struct text_operand b)
{
    return node_text_number(
        g, &(struct text_call){.op = TEXT_COMPARE, .count = count, .texts = {a, b}}, TYPE_I8);
}

/* None is HASH_NO_KEY. */
static struct node *hash_entries(struct graph *g, struct entries entries)
{
    const struct text_call call = {.op = TEXT_HASH,
                                   .count = entries_count(entries),
                                   .texts = {entries_operand(entries, NULL)}};
    return node_binary_int(g, OP_AND, node_text_number(g, &call, TYPE_U64), INT64_MAX);
}

/* Entries by their hashes. */
struct entry_index {
    struct entries entries;
    struct node *table;
    struct node *owners; /* for each slot that has a hash, the first entry with it */
    struct node *firsts; /* for each entry, that of its hash */
};

/* False if two entries with one hash differ. */
static bool index_entries(struct graph *g, struct entries entries, struct entry_index *index)
{
    int64_t count = entries_count(entries), capacity = 2;
    while (capacity < count + count / 2)
        capacity *= 2;
    struct hash_table table = node_hash_insert(g, hash_entries(g, entries), capacity);
    struct node *slots = node_cast(g, table.slots, TYPE_I64);
    struct node *owners = node_aggregate(g, REDUCE_MIN, slots, node_numbers(g, count), capacity);
    *index = (struct entry_index){entries, table.keys, owners, node_gather(g, owners, slots)};
    struct node *order = compare_texts(g, count, entries_operand(entries, NULL),
                                       entries_operand(entries, index->firsts));
    struct node *collides = node_reduce(g, REDUCE_MAX, node_cast(g, order, TYPE_BOOL), NULL, 1);
    graph_realize(g, (struct node *[]){collides, index->table, owners, index->firsts}, 4);
    union scalar answer = {.u = false};
    graph_read(g, &collides, 1, &answer);
    return !answer.u;
}

static struct node *index_find(struct graph *g, const struct entry_index *index,
                               struct entries wanted)
{
    struct node *slots = node_hash_find(g, index->table, hash_entries(g, wanted));
    struct node *none = node_integer(g, TYPE_I32, -1);
    struct node *owners = node_look_up(g, index->owners, node_binary_int(g, OP_MAX, slots, 0));
    owners = node_select(g, node_binary_int(g, OP_LT, slots, 0), none, owners);
    struct node *order = compare_texts(g, owners->count, entries_operand(wanted, NULL),
                                       entries_operand(index->entries, owners));
    return node_select(g, node_cast(g, order, TYPE_BOOL), none, owners);
}

struct node *entries_find(struct graph *g, struct entries among, struct entries wanted)
{
    struct entry_index index;
    return index_entries(g, among, &index) ? index_find(g, &index, wanted) : NULL;
}

static bool share_dictionary(struct tensor a, struct tensor b)
{
    return a.dictionary->kept == b.dictionary->kept;
}

static struct tensor as_key(struct graph *g, struct tensor tensor, struct node *codes)
{
    return (struct tensor){
        dtype_of(TYPE_I32), {node_cast(g, codes, TYPE_I32)}, tensor.valid, .keep = tensor.keep};
}

static bool match_by_hash(struct graph *g, struct tensor pair[2])
{
    struct device *device = tensor_device(pair[tensor_device(pair[0]) ? 0 : 1]);
    struct entries among = texts_entries(g, pair[1]);
    among.bytes = node_pin(g, among.bytes, device);
    struct entry_index index;
    if (!index_entries(g, among, &index))
        return false;
    struct node *found = share_dictionary(pair[0], pair[1])
                             ? index.firsts
                             : index_find(g, &index, texts_entries(g, pair[0]));
    pair[0] = as_key(g, pair[0], texts_spread(g, pair[0], found));
    pair[1] = as_key(g, pair[1], texts_spread(g, pair[1], index.firsts));
    return true;
}

void texts_match(struct graph *g, struct tensor pair[2])
{
    if (texts_unify_on_host(g, pair, 2))
        return;
    if (share_dictionary(pair[0], pair[1]) && texts_facts(pair[0]).is_distinct) {
        for (int side = 0; side < 2; side++)
            pair[side] = as_key(g, pair[side], texts_codes(g, pair[side]));
        return;
    }
    for (int side = 0; side < 2; side++)
        if (texts_are_sparse(pair[side], tensor_size(pair[side]), ENTRIES_WORTH_DROPPING))
            pair[side] = texts_trim(g, pair[side]);
    if (match_by_hash(g, pair))
        return;
    texts_unify(g, pair, 2);
    texts_sort_together(g, pair, 2);
}

/* The text of each element of `shape`, to which the tensor broadcasts. */
static struct text_operand each_element(struct graph *g, struct tensor tensor,
                                        const struct shape *shape)
{
    struct node *codes = node_cast(g, texts_codes(g, tensor), TYPE_I32);
    if (codes->count != 1)
        codes = node_broadcast(g, codes, shape);
    return entries_operand(texts_entries(g, tensor), codes);
}

/* As texts_entries has it. */
static int64_t entry_count(struct tensor tensor)
{
    return MAX(texts_facts(tensor).count, 1);
}

static bool has_fewer_entries(struct tensor tensor)
{
    return entry_count(tensor) <= tensor_size(tensor);
}

/* -1, 0 or 1. Against a single text, it is worked out for each entry if those are the fewer. */
static struct node *order_of(struct graph *g, const struct tensor pair[2])
{
    const struct shape shape = shape_broadcast(g, tensor_shape(pair[0]), tensor_shape(pair[1]));
    struct text_operand texts[] = {each_element(g, pair[0], &shape),
                                   each_element(g, pair[1], &shape)};
    for (int side = 0; side < 2; side++) {
        if (tensor_size(pair[!side]) == 1 && has_fewer_entries(pair[side])) {
            texts[side].codes = NULL;
            struct node *order = compare_texts(g, entry_count(pair[side]), texts[0], texts[1]);
            return node_reshape(g, texts_spread(g, pair[side], order), &shape);
        }
    }
    return node_reshape(g, compare_texts(g, shape_count(&shape), texts[0], texts[1]), &shape);
}

static bool is_literal(struct tensor tensor)
{
    return tensor_data(tensor)->kind == NODE_SCALAR && tensor_rank(tensor) == 0 &&
           !tensor_device(tensor) && texts_are_on_host(tensor) && texts_facts(tensor).count == 1;
}

/* With the codes doubled, a text that the dictionary lacks has an odd number between two of them,
 * so nothing need be renumbered. */
static struct node *compare_with_literal(struct graph *g, enum op op, const struct tensor pair[2],
                                         int literal)
{
    bool found;
    int64_t code =
        texts_find(pair[!literal].dictionary, texts_at(pair[literal].dictionary, 0), &found);
    struct node *numbers[2];
    numbers[!literal] = node_binary_int(g, OP_MUL, tensor_data(pair[!literal]), 2);
    numbers[literal] = node_integer(g, TYPE_I32, 2 * code - !found);
    return node_binary(g, op, numbers[0], numbers[1]);
}

struct node *texts_compare(struct graph *g, enum op op, struct tensor a, struct tensor b)
{
    struct tensor pair[] = {a, b};
    for (int side = 0; side < 2; side++)
        if (is_literal(pair[side]) && texts_are_on_host(pair[!side]))
            return compare_with_literal(g, op, pair, side);
    if (texts_unify_on_host(g, pair, 2))
        return node_binary(g, op, tensor_data(pair[0]), tensor_data(pair[1]));
    const struct dictionary_facts facts = texts_facts(a);
    if (share_dictionary(a, b) &&
        (op == OP_EQ || op == OP_NE ? facts.is_distinct : facts.is_sorted))
        return node_binary(g, op, texts_codes(g, a), texts_codes(g, b));
    return node_binary_int(g, op, order_of(g, pair), 0);
}

struct node *texts_hash(struct graph *g, struct tensor tensor)
{
    struct text_call call = {.op = TEXT_XXH64,
                             .count = tensor_size(tensor),
                             .texts = {each_element(g, tensor, tensor_shape(tensor))}};
    if (!has_fewer_entries(tensor))
        return node_reshape(g, node_text_number(g, &call, TYPE_U64), tensor_shape(tensor));
    call.texts[0].codes = NULL;
    call.count = entry_count(tensor);
    return texts_spread(g, tensor, node_text_number(g, &call, TYPE_U64));
}
