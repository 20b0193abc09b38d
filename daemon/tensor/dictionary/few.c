/* Dropping unused entries where the elements are so few that the host can look at their codes.
 * That takes fewer kernels than trim.c does, and no sort, but is not recorded. */
#include <stdlib.h>

#include "tensor/dictionary/internal.h"

struct few_codes {
    int64_t count;
    int32_t *used;           /* distinct and ascending */
    struct node *renumbered; /* each element's place among those */
};

static int compare_codes(const void *a, const void *b)
{
    const int32_t x = *(const int32_t *)a, y = *(const int32_t *)b;
    return (x > y) - (x < y);
}

static struct few_codes read_codes(struct graph *g, struct tensor tensor)
{
    const void *read[2] = {0};
    graph_read_arrays(g, (struct node *[]){tensor_data(tensor), tensor.valid}, tensor.valid ? 2 : 1,
                      read);
    const int32_t *codes = read[0];
    const bool *valid = read[1];
    size_t size = (size_t)tensor_size(tensor), n_valid = 0;
    struct few_codes few = {0, GRAPH_NEW(g, int32_t, size)};
    for (size_t i = 0; i < size; i++)
        if ((!valid || valid[i]) && codes[i] >= 0 && codes[i] < texts_facts(tensor).count)
            few.used[n_valid++] = codes[i];
    qsort(few.used, n_valid, sizeof(*codes), compare_codes);
    for (size_t i = 0; i < n_valid; i++)
        if (few.count == 0 || few.used[few.count - 1] != few.used[i])
            few.used[few.count++] = few.used[i];
    int32_t *places = GRAPH_NEW(g, int32_t, size);
    for (size_t i = 0; i < size; i++) {
        const int32_t *found =
            bsearch(&codes[i], few.used, (size_t)few.count, sizeof(*codes), compare_codes);
        places[i] = found ? (int32_t)(found - few.used) : 0;
    }
    few.renumbered =
        node_pin(g, node_data(g, TYPE_I32, tensor_shape(tensor), places), tensor_device(tensor));
    return few;
}

struct tensor texts_trim_few(struct graph *g, struct tensor tensor)
{
    tensor = texts_unpicked(g, tensor);
    const struct dictionary_facts facts = texts_facts(tensor);
    const struct few_codes few = read_codes(g, tensor);
    if (few.count == facts.count)
        return tensor;
    if (few.count > 0 && !texts_are_on_host(tensor)) {
        struct entries entries =
            entries_take(g, texts_entries(g, tensor),
                         node_data(g, TYPE_I32, &(struct shape){1, {few.count}}, few.used));
        entries.is_distinct = facts.is_distinct;
        entries.is_sorted = facts.is_sorted;
        return texts_make(g, tensor, few.renumbered, entries);
    }
    struct text_span *texts = GRAPH_NEW(g, struct text_span, few.count + 1);
    for (int64_t i = 0; i < few.count; i++)
        texts[i] = dictionary_at(tensor.dictionary->kept, few.used[i]);
    tensor.planes[0] = few.renumbered;
    tensor.dictionary = texts_collect(g, texts, (size_t)few.count);
    return tensor;
}
