/* Dictionaries on the host. They are constants of a request: tracing works on their entries, and
 * the device looks the answers up by code. Each is small, or else spelled out in a pipeline. */
#include <stdlib.h>
#include <string.h>

#include "lang/utf8.h"
#include "tensor/dictionary/internal.h"
#include "tensor/move.h"

enum {
    MAX_MERGED_TEXTS = 1 << 14,
};

static int compare(struct text_span a, struct text_span b)
{
    size_t shared = MIN(a.length, b.length);
    int order = shared ? memcmp(a.bytes, b.bytes, shared) : 0;
    return order ? order : (a.length > b.length) - (a.length < b.length);
}

static int compare_for_sort(const void *a, const void *b)
{
    return compare(*(const struct text_span *)a, *(const struct text_span *)b);
}

/* Leaves the distinct ones first, in order. */
static struct dictionary_facts sort_spans(struct text_span *texts, size_t count)
{
    if (count > 1)
        qsort(texts, count, sizeof *texts, compare_for_sort);
    struct dictionary_facts facts = {0};
    for (size_t i = 0; i < count; i++) {
        if (facts.count > 0 && compare(texts[facts.count - 1], texts[i]) == 0)
            continue;
        facts.size_bytes += texts[i].length;
        texts[facts.count++] = texts[i];
    }
    return facts;
}

static const struct traced_dictionary *
dictionary_of_spans(struct graph *g, const struct text_span *texts, struct dictionary_facts facts)
{
    struct dictionary *made;
    struct error err = {0};
    if (dictionary_new_on_host(facts.count, facts.size_bytes, &made, &err) != OK)
        graph_fail_with(g, &err);
    uint64_t *offsets = (uint64_t *)made->offsets;
    offsets[0] = 0;
    for (int64_t i = 0; i < facts.count; i++) {
        memcpy((char *)made->bytes + offsets[i], texts[i].bytes, texts[i].length);
        offsets[i + 1] = offsets[i] + texts[i].length;
    }
    return texts_trace_dictionary(g, graph_hold_dictionary(g, made));
}

const struct traced_dictionary *texts_collect(struct graph *g, struct text_span *texts,
                                              size_t count)
{
    return dictionary_of_spans(g, texts, sort_spans(texts, count));
}

int32_t texts_find(const struct traced_dictionary *dictionary, struct text_span text, bool *found)
{
    const struct dictionary *texts = dictionary->kept;
    int64_t low = 0;
    for (int64_t high = texts->facts.count; low < high;) {
        int64_t middle = low + (high - low) / 2;
        if (compare(dictionary_at(texts, middle), text) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    if (found)
        *found = low < texts->facts.count && compare(dictionary_at(texts, low), text) == 0;
    return (int32_t)low;
}

/* The code in `to` of each entry of `from`, whose offsets and bytes are on the host. */
static void find_all(struct graph *g, const struct dictionary *from,
                     const struct traced_dictionary *to, int32_t *codes)
{
    for (int64_t i = 0; i < from->facts.count; i++, graph_spend(g, 1))
        codes[i] = texts_find(to, dictionary_at(from, i), NULL);
}

/* `codes` has the code in `dictionary` for each of the tensor's entries. */
static struct tensor renumber(struct graph *g, struct tensor tensor, const int32_t *codes,
                              const struct traced_dictionary *dictionary)
{
    const struct shape shape = {1, {texts_facts(tensor).count}};
    bool changes = false;
    for (int64_t i = 0; i < shape.dims[0]; i++)
        changes |= codes[i] != i;
    if (changes)
        tensor.planes[0] = texts_spread(g, tensor, node_data(g, TYPE_I32, &shape, codes));
    tensor.dictionary = dictionary;
    return tensor;
}

static struct tensor recode(struct graph *g, struct tensor tensor,
                            const struct traced_dictionary *dictionary)
{
    if (tensor.dictionary->kept == dictionary->kept)
        return tensor;
    int32_t *codes = GRAPH_NEW(g, int32_t, texts_code_count(tensor));
    find_all(g, tensor.dictionary->kept, dictionary, codes);
    return renumber(g, tensor, codes, dictionary);
}

/* `largest` if it has all the tensors' texts, and NULL if those are too many. */
static const struct traced_dictionary *merge(struct graph *g, const struct tensor *tensors,
                                             int count, const struct traced_dictionary *largest)
{
    VECTOR(struct text_span) texts = {0};
    for (int i = 0; i < count && texts.count <= MAX_MERGED_TEXTS; i++) {
        const struct dictionary *own = tensors[i].dictionary->kept;
        for (int64_t code = 0; own != largest->kept && code < own->facts.count; code++) {
            bool found;
            graph_spend(g, 1);
            texts_find(largest, dictionary_at(own, code), &found);
            if (!found)
                VECTOR_PUSH(g, texts, dictionary_at(own, code));
        }
    }
    if (texts.count == 0)
        return largest;
    if (texts.count + largest->kept->facts.count > MAX_MERGED_TEXTS)
        return NULL;
    for (int64_t code = 0; code < largest->kept->facts.count; code++)
        VECTOR_PUSH(g, texts, dictionary_at(largest->kept, code));
    struct dictionary_facts facts = sort_spans(texts.items, (size_t)texts.count);
    return dictionary_is_small(facts) ? dictionary_of_spans(g, texts.items, facts) : NULL;
}

bool texts_unify_on_host(struct graph *g, struct tensor *tensors, int count)
{
    const struct traced_dictionary *largest = tensors[0].dictionary;
    for (int i = 0; i < count; i++) {
        if (!texts_are_on_host(tensors[i]))
            return false;
        if (texts_facts(tensors[i]).count > largest->kept->facts.count)
            largest = tensors[i].dictionary;
    }
    const struct traced_dictionary *merged = merge(g, tensors, count, largest);
    for (int i = 0; merged && i < count; i++)
        tensors[i] = recode(g, tensors[i], merged);
    return merged != NULL;
}

struct tensor texts_trim_on_host(struct graph *g, struct tensor tensor)
{
    const struct dictionary *old = tensor.dictionary->kept;
    if (g->dry || old->facts.count == 0 || (old->facts.count == 1 && !tensor.valid))
        return tensor;
    if (tensor_size(tensor) <= FEW_ELEMENTS)
        return texts_trim_few(g, tensor);
    const void *read;
    graph_read_arrays(g, (struct node *[]){texts_mark_used(g, tensor)}, 1, &read);
    const bool *is_used = read;
    VECTOR(struct text_span) texts = {0};
    int32_t *codes = GRAPH_NEW(g, int32_t, old->facts.count);
    for (int64_t code = 0; code < old->facts.count; code++)
        if (is_used[code])
            codes[code] = VECTOR_PUSH(g, texts, dictionary_at(old, code));
    if (texts.count == old->facts.count)
        return tensor;
    return renumber(g, tensor, codes, texts_collect(g, texts.items, (size_t)texts.count));
}

static struct dictionary_fault check(struct graph *g, const struct dictionary *texts)
{
    int64_t count = texts->facts.count;
    if (texts->offsets[0] != 0 || texts->offsets[count] != texts->facts.size_bytes)
        return BAD_OFFSETS;
    for (int64_t i = 0; i < count; i++)
        if (texts->offsets[i + 1] < texts->offsets[i])
            return BAD_OFFSETS;
    for (int64_t i = 0; i < count; i++, graph_spend(g, 1))
        if (!utf8_is_valid(dictionary_at(texts, i).bytes, dictionary_at(texts, i).length))
            return BAD_UTF8;
    return (struct dictionary_fault){OK};
}

/* What is read lasts only for a scope of its own, since a table may have many such columns. */
struct dictionary_fault texts_bring_to_host(struct graph *g, struct tensor *tensor)
{
    const struct traced_dictionary *traced = tensor->dictionary;
    int32_t *codes = GRAPH_NEW(g, int32_t, texts_code_count(*tensor));
    struct scope *outer = g->scope, *scratch = scope_new(g);
    g->scope = scratch;
    const void *read[2];
    graph_read_arrays(g, (struct node *[]){traced->offsets, traced->bytes}, 2, read);
    const struct dictionary given = {
        .facts = traced->kept->facts, .offsets = read[0], .bytes = read[1]};
    const struct dictionary_fault fault = check(g, &given);
    const struct traced_dictionary *sorted = NULL;
    if (fault.status == OK) {
        struct text_span *texts = GRAPH_NEW(g, struct text_span, given.facts.count + 1);
        for (int64_t i = 0; i < given.facts.count; i++)
            texts[i] = dictionary_at(&given, i);
        sorted = texts_collect(g, texts, (size_t)given.facts.count);
        find_all(g, &given, sorted, codes);
    }
    g->scope = outer;
    if (sorted) {
        struct dictionary *kept = graph_hold_dictionary(g, dictionary_ref(sorted->kept));
        *tensor = renumber(g, *tensor, codes, texts_trace_dictionary(g, kept));
    }
    scope_free(g, scratch);
    return fault;
}

const char *texts_read(struct graph *g, struct tensor tensor)
{
    if (!texts_are_on_host(tensor)) {
        if (g->dry)
            return NULL;
        tensor = texts_trim_few(g, tensor);
        if (!texts_are_on_host(tensor))
            texts_bring_to_host(g, &tensor);
    }
    union scalar code = {.i = 0};
    graph_read(g, (struct node *[]){tensor_data(tensor)}, 1, &code);
    if (code.i < 0 || code.i >= texts_facts(tensor).count)
        return NULL;
    struct text_span text = dictionary_at(tensor.dictionary->kept, code.i);
    return graph_printf(g, "%.*s", (int)text.length, text.bytes);
}
