/* Dictionaries as nodes: from the store, to it, and between devices. */
#include <inttypes.h>

#include "ir/row_source.h"
#include "tensor/dictionary/internal.h"

struct node *node_look_up(struct graph *g, struct node *source, struct node *numbers)
{
    return node_gather(g, source, node_cast(g, numbers, TYPE_I64));
}

struct node *node_numbers(struct graph *g, int64_t count)
{
    return node_cast(g, node_iota(g, &(struct shape){1, {count}}), TYPE_I32);
}

struct node *node_places(struct graph *g, struct node *marks)
{
    return node_binary_int(g, OP_SUB, node_scan(g, node_cast(g, marks, TYPE_I32), 0), 1);
}

struct node *node_count_marks(struct graph *g, struct node *marks)
{
    return node_reduce(g, REDUCE_SUM, node_cast(g, marks, TYPE_I64), NULL, 1);
}

struct node *node_differs(struct graph *g, struct node *values, int step)
{
    struct node *own = node_iota(g, &values->shape);
    struct node *other = node_binary_int(g, OP_MAX, node_binary_int(g, OP_ADD, own, step), 0);
    other = node_binary_int(g, OP_MIN, other, values->count - 1);
    return node_binary(g, OP_OR, node_binary(g, OP_EQ, own, other),
                       node_binary(g, OP_NE, values, node_gather(g, values, other)));
}

const struct traced_dictionary *texts_trace_dictionary(struct graph *g, struct dictionary *stored)
{
    struct traced_dictionary *traced = GRAPH_NEW(g, struct traced_dictionary, 1);
    traced->kept = stored;
    if (dictionary_is_on_host(stored))
        return traced;
    traced->offsets = node_memory(g, TYPE_I64, &(struct shape){1, {stored->facts.count + 1}},
                                  &stored->parts[DICTIONARY_OFFSETS]);
    traced->bytes = node_memory(g, TYPE_U8, &(struct shape){1, {(int64_t)stored->facts.size_bytes}},
                                &stored->parts[DICTIONARY_BYTES]);
    return traced;
}

struct dictionary *texts_store_dictionary(struct tensor tensor)
{
    const struct traced_dictionary *traced = tensor.dictionary;
    if (!traced)
        return NULL;
    assert(!traced->picks);
    if (!texts_are_on_host(tensor)) {
        dictionary_add_part(traced->kept, DICTIONARY_OFFSETS, traced->offsets->memory);
        dictionary_add_part(traced->kept, DICTIONARY_BYTES, traced->bytes->memory);
    }
    return traced->kept;
}

const struct traced_dictionary *dictionary_of_entries(struct graph *g, struct entries entries)
{
    int64_t count = entries_count(entries);
    if (count > MAX_ENTRIES)
        graph_fail(g, E_LIMIT, "a dictionary holds under 2^31 texts, not %" PRId64, count);
    struct device *device = entries.bytes->device ? entries.bytes->device : entries.offsets->device;
    struct traced_dictionary *traced = GRAPH_NEW(g, struct traced_dictionary, 1);
    traced->offsets = node_pin(g, node_contiguous(g, entries.offsets), device);
    traced->bytes = node_pin(g, node_contiguous(g, entries.bytes), device);
    traced->kept = graph_hold_dictionary(
        g, dictionary_new((struct dictionary_facts){count, (uint64_t)entries.bytes->count,
                                                    entries.is_distinct || count <= 1,
                                                    entries.is_sorted || count <= 1}));
    if (!traced->kept)
        graph_fail_memory(g);
    return traced;
}

struct tensor texts_make(struct graph *g, struct tensor like, struct node *codes,
                         struct entries entries)
{
    if (codes->count == entries_count(entries))
        codes = node_line_up(g, codes, entries.offsets);
    entries.bytes = node_pin(g, entries.bytes, codes->device);
    const struct traced_dictionary *dictionary = dictionary_of_entries(g, entries);
    return (struct tensor){dtype_of(TYPE_STR),
                           {node_pin(g, codes, dictionary->bytes->device)},
                           like.valid,
                           dictionary,
                           like.keep};
}

int64_t texts_code_count(struct tensor tensor)
{
    const struct node *picks = tensor.dictionary->picks;
    return MAX(picks ? picks->count : texts_facts(tensor).count, 1);
}

/* An array of nulls may have no entries, and its codes still need somewhere to point. */
struct entries texts_entries(struct graph *g, struct tensor tensor)
{
    static const uint64_t one_empty[] = {0, 0};
    const struct traced_dictionary *traced = tensor.dictionary;
    const struct dictionary_facts facts = texts_facts(tensor);
    if (facts.count > 0 && !texts_are_on_host(tensor))
        return (struct entries){traced->bytes, traced->offsets, facts.is_distinct, facts.is_sorted};
    const struct shape bytes = {1, {(int64_t)facts.size_bytes}};
    const struct shape offsets = {1, {MAX(facts.count, 1) + 1}};
    return (struct entries){
        node_data(g, TYPE_U8, &bytes, facts.count ? traced->kept->bytes : ""),
        node_data(g, TYPE_I64, &offsets, facts.count ? traced->kept->offsets : one_empty), true,
        true};
}

struct node *texts_safe_codes(struct graph *g, struct tensor tensor)
{
    struct node *codes = node_cast(g, tensor_data(tensor), TYPE_U32);
    return node_cast(g, node_binary_int(g, OP_MIN, codes, texts_code_count(tensor) - 1), TYPE_I64);
}

struct node *texts_codes(struct graph *g, struct tensor tensor)
{
    struct node *codes = texts_safe_codes(g, tensor), *picks = tensor.dictionary->picks;
    return picks ? node_cast(g, node_gather(g, picks, codes), TYPE_I64) : codes;
}

struct node *texts_spread(struct graph *g, struct tensor tensor, struct node *per_entry)
{
    return node_gather(g, per_entry, texts_codes(g, tensor));
}

struct tensor texts_unpicked(struct graph *g, struct tensor tensor)
{
    if (!tensor.dictionary->picks)
        return tensor;
    struct traced_dictionary *direct = GRAPH_NEW(g, struct traced_dictionary, 1);
    *direct = *tensor.dictionary;
    direct->picks = NULL;
    tensor.planes[0] = node_gather(g, tensor.dictionary->picks, texts_safe_codes(g, tensor));
    tensor.dictionary = direct;
    return tensor;
}

struct entries entries_take(struct graph *g, struct entries entries, struct node *numbers)
{
    struct text_operand taken =
        node_text_entries(g, &(struct text_call){.op = TEXT_CONCAT,
                                                 .count = numbers->count,
                                                 .texts = {entries_operand(entries, numbers)}});
    return (struct entries){taken.bytes, taken.offsets};
}

struct tensor texts_place(struct graph *g, struct tensor tensor, struct device *device)
{
    if (!tensor.dictionary || texts_are_on_host(tensor))
        return tensor;
    tensor = texts_unpicked(g, tensor);
    if (tensor.dictionary->bytes->device == device)
        return tensor;
    struct entries entries = texts_entries(g, tensor);
    entries.bytes = node_transfer(g, entries.bytes, device);
    entries.offsets = node_transfer(g, entries.offsets, device);
    tensor.dictionary = dictionary_of_entries(g, entries);
    return tensor;
}
