/* Sorting the entries of a dictionary on its device, which then remembers their ranks.
 *
 * It is a multikey quicksort of all *segments* at once. A segment is a run of entries that are in
 * the right place but for their order among themselves. In a round, each entry is compared with a
 * pivot of its segment. Which side of that it is on, how many bytes the two share and the bytes
 * that follow make one 64-bit key (an offset-value code), and a radix sort of the keys splits the
 * segments. So a common prefix costs one round however long it is, and the rounds are expected to
 * be no more than a quicksort's depth. An entry leaves once it is alone or equals its pivot. */
#include "ir/dry_run.h"
#include "tensor/dictionary/internal.h"

enum {
    KEY_BITS = 64,
    /* With more entries than this for each element, only those in use are sorted. */
    ENTRIES_WORTH_DROPPING = 8,
    /* A replay keeps every round's arrays to its end, and beyond this saves next to nothing. */
    MAX_RECORDED_ENTRIES = 1 << 22,
};

struct rank_round {
    /* The i32 entries in order so far. One that may equal the one before it is complemented. */
    struct node *order;
    /* For each entry that is still in a segment: its i32 number and place in `order`, and whether
     * it is the segment's first. NULL once there is none. */
    struct node *numbers, *places, *is_first;
    int64_t n_segments;
};

static int bits_for(int64_t highest)
{
    return highest > 0 ? KEY_BITS - __builtin_clzll((uint64_t)highest) : 0;
}

static int64_t read_longest(struct graph *g, struct entries entries)
{
    int64_t count = entries_count(entries);
    struct node *lengths = node_binary(g, OP_SUB, node_slice(g, entries.offsets, 0, 1, count, 1),
                                       node_slice(g, entries.offsets, 0, 0, count, 1));
    return graph_read_size(g, node_reduce(g, REDUCE_MAX, lengths, NULL, 1),
                           entries.bytes->count / count);
}

/* An entry of each segment, picked by a hash so that no order of the input is a bad one. */
static struct node *pick_pivots(struct graph *g, const struct rank_round *round)
{
    int64_t count = round->numbers->count;
    struct node *starts =
        node_compact(g, round->is_first, node_iota(g, &round->numbers->shape), round->n_segments);
    struct node *next = node_binary_int(g, OP_ADD, node_iota(g, &starts->shape), 1);
    struct node *ends =
        node_select(g, node_binary_int(g, OP_LT, next, starts->count),
                    node_gather(g, starts, node_binary_int(g, OP_MIN, next, starts->count - 1)),
                    node_integer(g, TYPE_I64, count));
    struct node *lengths = node_cast(g, node_binary(g, OP_SUB, ends, starts), TYPE_U64);
    struct node *random = node_unary(g, OP_HASH, node_binary_int(g, OP_ADD, starts, count << 31));
    struct node *within = node_cast(g, node_binary(g, OP_MUL_HIGH, random, lengths), TYPE_I64);
    return node_gather(g, round->numbers, node_binary(g, OP_ADD, starts, within));
}

/* A key's fields, from the top: the segment, the distance and as much of the next word as fits.
 * The distance rises with the bytes shared below the pivot, and falls with them above it. */
struct key_fields {
    int64_t at_pivot; /* the distance of an entry that equals it */
    int distance_bits, word_bits;
};

static struct node *make_keys(struct graph *g, struct entries entries,
                              const struct rank_round *round, struct key_fields fields)
{
    struct node *segments = node_places(g, round->is_first);
    const struct text_call call = {
        .op = TEXT_DIVERGE,
        .count = round->numbers->count,
        .texts = {entries_operand(entries, round->numbers),
                  entries_operand(entries, node_look_up(g, pick_pivots(g, round), segments))}};
    struct node **compared =
        node_text_numbers(g, &call, (enum type[]){TYPE_I8, TYPE_I32, TYPE_U64}, 3);
    struct node *side = compared[0], *shared = node_cast(g, compared[1], TYPE_I64);
    struct node *word = compared[2];

    struct node *at_pivot = node_integer(g, TYPE_I64, fields.at_pivot);
    struct node *above = node_binary(g, OP_SUB, node_binary(g, OP_ADD, at_pivot, at_pivot), shared);
    struct node *distance =
        node_select(g, node_binary_int(g, OP_LT, side, 0), shared,
                    node_select(g, node_cast(g, side, TYPE_BOOL), above, at_pivot));
    struct node *key =
        node_binary_int(g, OP_SHL, node_cast(g, segments, TYPE_U64), fields.distance_bits);
    key = node_binary(g, OP_OR, key, node_cast(g, distance, TYPE_U64));
    return node_binary(g, OP_OR, node_binary_int(g, OP_SHL, key, fields.word_bits),
                       node_binary_int(g, OP_SHR, word, KEY_BITS - fields.word_bits));
}

static struct node *equals_pivot(struct graph *g, struct node *keys, struct key_fields fields)
{
    struct node *distance =
        node_binary_int(g, OP_AND, node_binary_int(g, OP_SHR, keys, fields.word_bits),
                        (INT64_C(1) << fields.distance_bits) - 1);
    return node_binary_int(g, OP_EQ, distance, fields.at_pivot);
}

/* Gives the next round, not yet realized. */
static struct rank_round split_segments(struct graph *g, struct entries entries, int64_t longest,
                                        const struct rank_round *round)
{
    struct key_fields fields = {longest + 1, bits_for(2 * (longest + 1))};
    fields.word_bits = KEY_BITS - bits_for(round->n_segments - 1) - fields.distance_bits;
    struct node **sorted = node_sort(g, make_keys(g, entries, round, fields), NULL,
                                     (struct sort_request){false, KEY_BITS, true, true});
    struct node *numbers = node_gather(g, round->numbers, sorted[1]);
    struct node *is_first = node_differs(g, sorted[0], -1);
    struct node *is_alone = node_both(g, is_first, node_differs(g, sorted[0], 1));
    struct node *stays =
        node_unary(g, OP_NOT, node_binary(g, OP_OR, is_alone, equals_pivot(g, sorted[0], fields)));

    struct node *sizes[] = {node_count_marks(g, stays),
                            node_count_marks(g, node_both(g, stays, is_first))};
    graph_realize(g, (struct node *[]){sizes[0], sizes[1], numbers, is_first, stays}, 5);
    union scalar read[] = {{.i = 0}, {.i = 0}};
    graph_read(g, sizes, 2, read);
    struct node *marked = node_select(g, is_first, numbers, node_unary(g, OP_NOT, numbers));
    struct rank_round next = {
        node_scatter(g, REDUCE_SET, round->order, node_cast(g, round->places, TYPE_I64), marked),
        .n_segments = read[1].i};
    if (next.n_segments > 0) {
        next.numbers = node_compact(g, stays, numbers, read[0].i);
        next.places = node_compact(g, stays, round->places, read[0].i);
        next.is_first = node_compact(g, stays, is_first, read[0].i);
    }
    return next;
}

/* Realizes the round, frees the current scope, and goes on in `outer` after the last round and
 * else in a new scope. */
static void carry_round(struct graph *g, struct rank_round *round, struct scope *outer)
{
    struct node **fields[] = {&round->order, &round->numbers, &round->places, &round->is_first};
    struct node *nodes[] = {round->order, round->numbers, round->places, round->is_first};
    int count = round->numbers ? ARRAY_LEN(nodes) : 1;
    struct scope *ended = g->scope;
    bool is_in_place = round->order->count > MAX_RECORDED_ENTRIES; /* which no recording allows */
    g->is_recorded &= !is_in_place;
    g->runner->realize(g->runner, nodes, count, is_in_place ? ended->first_id : NONE_DYING);
    g->scope = round->numbers ? scope_new(g) : outer;
    for (int i = 0; i < count; i++)
        *fields[i] = node_memory(g, nodes[i]->type, &nodes[i]->shape, &nodes[i]->memory);
    scope_free(g, ended);
}

static struct node *sort_entries(struct graph *g, struct entries entries)
{
    graph_realize(g, (struct node *[]){entries.bytes, entries.offsets}, 2);
    int64_t longest = read_longest(g, entries);
    struct scope *outer = g->scope;
    g->scope = scope_new(g);
    struct node *all = node_pin(g, node_numbers(g, entries_count(entries)), entries.bytes->device);
    struct rank_round round = {node_blank(g, TYPE_I32, &all->shape), all, all,
                               node_binary_int(g, OP_EQ, all, 0), 1};
    while (round.numbers) {
        round = split_segments(g, entries, longest, &round);
        carry_round(g, &round, outer);
    }
    return round.order;
}

struct entry_ranks {
    struct node *ranks, *picks; /* as DICTIONARY_RANKS and DICTIONARY_PICKS */
};

static struct entry_ranks find_ranks(struct graph *g, struct entries entries)
{
    struct node *order = sort_entries(g, entries);
    struct node *is_first = node_unary(g, OP_NOT, node_binary_int(g, OP_LT, order, 0));
    struct node *numbers = node_select(g, is_first, order, node_unary(g, OP_NOT, order));
    int64_t n_ranks = graph_read_size(g, node_count_marks(g, is_first), order->count);
    return (struct entry_ranks){node_scatter(g, REDUCE_SET, node_blank(g, TYPE_I32, &order->shape),
                                             node_cast(g, numbers, TYPE_I64),
                                             node_places(g, is_first)),
                                node_compact(g, is_first, numbers, n_ranks)};
}

/* Other requests may use them, so it waits to see that their job has not failed. A recording of
 * this request would sort a stored dictionary every time. */
static void remember(struct graph *g, struct dictionary *kept, struct entry_ranks found)
{
    graph_realize(g, (struct node *[]){found.ranks, found.picks}, 2);
    if (!graph_read(g, (struct node *[]){node_slice(g, found.picks, 0, 0, 1, 1)}, 1,
                    &(union scalar){0}))
        return;
    dictionary_add_part(kept, DICTIONARY_RANKS, found.ranks->memory);
    dictionary_add_part(kept, DICTIONARY_PICKS, found.picks->memory);
    kept->n_ranks = found.picks->count;
    kept->facts.is_distinct = kept->n_ranks == kept->facts.count;
    g->is_recorded &= !kept->parts[DICTIONARY_BYTES].buffer;
}

static bool has_ranks(struct tensor tensor)
{
    return tensor.dictionary->kept->parts[DICTIONARY_RANKS].buffer != NULL;
}

static struct entry_ranks ranks_of(struct graph *g, struct tensor tensor)
{
    struct dictionary *kept = tensor.dictionary->kept;
    if (has_ranks(tensor))
        return (struct entry_ranks){node_memory(g, TYPE_I32,
                                                &(struct shape){1, {kept->facts.count}},
                                                &kept->parts[DICTIONARY_RANKS]),
                                    node_memory(g, TYPE_I32, &(struct shape){1, {kept->n_ranks}},
                                                &kept->parts[DICTIONARY_PICKS])};
    struct entry_ranks found = find_ranks(g, texts_entries(g, tensor));
    remember(g, kept, found);
    return found;
}

void texts_sort_together(struct graph *g, struct tensor *tensors, int count)
{
    if (!tensors[0].dictionary || texts_are_sorted(tensors[0]))
        return;
    struct device *device = tensors[0].dictionary->bytes->device;
    for (int i = 0; i < count && !device; i++)
        device = tensor_device(tensors[i]);
    if (!device)
        device = g->device ? g->device : g->default_device;
    struct tensor first = texts_place(g, tensors[0], device);
    struct entry_ranks ranks = ranks_of(g, first);
    struct traced_dictionary *picked = GRAPH_NEW(g, struct traced_dictionary, 1);
    *picked = *first.dictionary;
    picked->picks = ranks.picks;
    for (int i = 0; i < count; i++) {
        tensors[i].planes[0] = texts_spread(g, tensors[i], ranks.ranks);
        tensors[i].dictionary = picked;
    }
}

struct tensor texts_sorted(struct graph *g, struct tensor tensor)
{
    if (!tensor.dictionary || texts_are_sorted(tensor))
        return tensor;
    if (!has_ranks(tensor) && texts_are_sparse(tensor, tensor_size(tensor), ENTRIES_WORTH_DROPPING))
        tensor = texts_trim(g, tensor);
    texts_sort_together(g, &tensor, 1);
    return tensor;
}
