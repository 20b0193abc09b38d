/* Dictionaries made while tracing, and tables indexed by their codes. Merging and recoding take
 * time in proportion to the dictionaries, however long the arrays are. */
#include "tensor/texts.h"

#include <stdlib.h>
#include <string.h>

static int compare(struct text_span a, struct text_span b)
{
    return text_compare(a.bytes, a.length, b.bytes, b.length);
}

static int compare_for_sort(const void *a, const void *b)
{
    return compare(*(const struct text_span *)a, *(const struct text_span *)b);
}

/* The texts strictly ascend. */
static struct dictionary *dictionary_of(struct graph *g, const struct text_span *texts,
                                        size_t count)
{
    uint64_t *offsets = GRAPH_NEW(g, uint64_t, count + 1);
    for (size_t i = 0; i < count; i++)
        offsets[i + 1] = offsets[i] + texts[i].length;
    char *bytes = GRAPH_NEW(g, char, offsets[count] + 1);
    for (size_t i = 0; i < count; i++)
        memcpy(bytes + offsets[i], texts[i].bytes, texts[i].length);
    struct dictionary *dictionary;
    struct error err = {0};
    if (dictionary_new((int64_t)count, offsets, bytes, offsets[count], &dictionary, &err) != OK)
        graph_fail_with(g, &err);
    return graph_hold_dictionary(g, dictionary);
}

struct dictionary *texts_collect(struct graph *g, struct text_span *texts, size_t count)
{
    if (count > 1)
        qsort(texts, count, sizeof *texts, compare_for_sort);
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++)
        if (distinct == 0 || compare(texts[distinct - 1], texts[i]) != 0)
            texts[distinct++] = texts[i];
    return dictionary_of(g, texts, distinct);
}

struct dictionary *texts_merge(struct graph *g, struct dictionary *a, struct dictionary *b)
{
    if (a == b)
        return a;
    struct text_span *texts = GRAPH_NEW(g, struct text_span, (size_t)a->count + (size_t)b->count);
    size_t count = 0;
    for (int32_t i = 0, j = 0; i < a->count || j < b->count;) {
        int order = i == a->count ? 1 : -1;
        if (i < a->count && j < b->count)
            order = compare(texts_at(a, i), texts_at(b, j));
        texts[count++] = order <= 0 ? texts_at(a, i) : texts_at(b, j);
        i += order <= 0;
        j += order >= 0;
    }
    if (count == (size_t)a->count)
        return a;
    return count == (size_t)b->count ? b : dictionary_of(g, texts, count);
}

int32_t texts_find(const struct dictionary *dictionary, struct text_span text, bool *found)
{
    int32_t low = 0;
    for (int32_t high = dictionary->count; low < high;) {
        int32_t middle = low + (high - low) / 2;
        if (compare(texts_at(dictionary, middle), text) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    if (found)
        *found = low < dictionary->count && compare(texts_at(dictionary, low), text) == 0;
    return low;
}

/* An array of nulls may have no texts, and its codes still need somewhere to point. */
static int64_t table_length(struct tensor tensor)
{
    return MAX(tensor.dictionary->count, 1);
}

void *texts_new_table(struct graph *g, struct tensor tensor, enum type type)
{
    return graph_alloc(g, (size_t)table_length(tensor), type_size(type));
}

struct node *texts_look_up(struct graph *g, struct tensor tensor, enum type type, const void *table)
{
    struct shape shape = {1, {table_length(tensor)}};
    return texts_spread(g, tensor, node_data(g, type, &shape, table));
}

struct tensor texts_recode(struct graph *g, struct tensor tensor, struct dictionary *dictionary)
{
    const struct dictionary *old = tensor.dictionary;
    if (old->count > 0 && old->count < dictionary->count) {
        int32_t *codes = texts_new_table(g, tensor, TYPE_I32);
        for (int32_t from = 0, to = 0; from < old->count; to++)
            if (compare(texts_at(old, from), texts_at(dictionary, to)) == 0)
                codes[from++] = to;
        tensor.planes[0] = texts_look_up(g, tensor, TYPE_I32, codes);
    }
    tensor.dictionary = dictionary;
    return tensor;
}

struct entries texts_entries(struct graph *g, struct tensor tensor)
{
    static const uint64_t one_empty[] = {0, 0};
    const struct dictionary *texts = tensor.dictionary;
    const struct shape bytes = {1, {(int64_t)texts->offsets[texts->count]}};
    const struct shape offsets = {1, {table_length(tensor) + 1}};
    return (struct entries){
        node_data(g, TYPE_U8, &bytes, texts->bytes),
        node_data(g, TYPE_I64, &offsets, texts->count ? texts->offsets : one_empty), true, true};
}

struct node *texts_codes(struct graph *g, struct tensor tensor)
{
    struct node *codes = node_cast(g, tensor_data(tensor), TYPE_U32);
    return node_cast(g, node_binary_int(g, OP_MIN, codes, table_length(tensor) - 1), TYPE_I64);
}

struct node *texts_spread(struct graph *g, struct tensor tensor, struct node *per_entry)
{
    return node_gather(g, per_entry, texts_codes(g, tensor));
}

static union scalar *read_elements(struct graph *g, struct node *node)
{
    struct node **elements = GRAPH_NEW(g, struct node *, node->count);
    union scalar *values = GRAPH_NEW(g, union scalar, node->count);
    graph_realize(g, &node, 1);
    for (int64_t i = 0; i < node->count; i++)
        elements[i] = node_slice(g, node, 0, i, 1, 1);
    graph_read(g, elements, (int)node->count, values);
    return values;
}

struct tensor texts_make(struct graph *g, struct tensor like, struct node *codes,
                         struct entries entries)
{
    int64_t count = entries_count(entries);
    const union scalar *offsets = read_elements(g, entries.offsets);
    const union scalar *values = read_elements(g, entries.bytes);
    char *bytes = GRAPH_NEW(g, char, entries.bytes->count + 1);
    for (int64_t i = 0; i < entries.bytes->count; i++)
        bytes[i] = (char)values[i].u;
    struct text_span *texts = GRAPH_NEW(g, struct text_span, 2 * count);
    for (int64_t i = 0; i < count; i++)
        texts[i] = texts[count + i] =
            (struct text_span){bytes + offsets[i].i, (size_t)(offsets[i + 1].i - offsets[i].i)};
    struct dictionary *dictionary = texts_collect(g, texts + count, (size_t)count);
    int32_t *places = GRAPH_NEW(g, int32_t, count);
    for (int64_t i = 0; i < count; i++)
        places[i] = texts_find(dictionary, texts[i], NULL);
    codes = node_binary_int(g, OP_MIN, node_cast(g, codes, TYPE_U32), count - 1);
    codes = node_gather(g, node_data(g, TYPE_I32, &(struct shape){1, {count}}, places),
                        node_cast(g, codes, TYPE_I64));
    return (struct tensor){dtype_of(TYPE_STR), {codes}, like.valid, dictionary, like.keep};
}

struct tensor texts_sorted(struct graph *g, struct tensor tensor)
{
    (void)g;
    return tensor;
}
