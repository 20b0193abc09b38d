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
    /* The code under a null may be anything. */
    struct node *code =
        node_binary_int(g, OP_MIN, node_cast(g, tensor_data(tensor), TYPE_U32), shape.dims[0] - 1);
    return node_gather(g, node_data(g, type, &shape, table), node_cast(g, code, TYPE_I64));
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
