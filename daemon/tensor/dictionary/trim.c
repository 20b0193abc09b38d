/* Dropping the entries that no element uses. The others keep their order, and so their facts. */
#include "ir/dry_run.h"
#include "ir/row_source.h"
#include "tensor/dictionary/internal.h"
#include "tensor/move.h"

enum {
    /* With more codes than this for each element, sorting the elements beats marking the codes. */
    CODES_WORTH_SORTING = 16,
};

/* Some codes in ascending order, of which those that are marked are the ones in use. */
struct used_codes {
    struct node *codes, *marks;
    struct node *renumbered; /* each element's code among those */
};

bool texts_are_sparse(struct tensor tensor, int64_t n_elements, int ratio)
{
    return !texts_are_on_host(tensor) && texts_code_count(tensor) / ratio > n_elements;
}

static struct node *codes_or(struct graph *g, struct tensor tensor, int64_t under_null)
{
    struct node *codes = texts_safe_codes(g, tensor);
    if (tensor.valid)
        codes = node_select(g, tensor.valid, codes, node_integer(g, TYPE_I64, under_null));
    return node_reshape(g, codes, &(struct shape){1, {codes->count}});
}

struct node *texts_mark_used(struct graph *g, struct tensor tensor)
{
    struct node *none = node_broadcast(g, node_integer(g, TYPE_BOOL, false),
                                       &(struct shape){1, {texts_code_count(tensor)}});
    return node_scatter(g, REDUCE_SET, none, codes_or(g, tensor, -1),
                        node_integer(g, TYPE_BOOL, true));
}

static struct used_codes find_by_marking(struct graph *g, struct tensor tensor)
{
    struct node *marks = texts_mark_used(g, tensor);
    return (struct used_codes){node_numbers(g, marks->count), marks,
                               node_gather(g, node_places(g, marks), texts_safe_codes(g, tensor))};
}

static struct used_codes find_by_sorting(struct graph *g, struct tensor tensor)
{
    int64_t null_code = texts_code_count(tensor);
    struct node **sorted = node_sort(g, node_cast(g, codes_or(g, tensor, null_code), TYPE_U32),
                                     NULL, (struct sort_request){false, 32, true, true});
    struct node *marks = node_both(g, node_differs(g, sorted[0], -1),
                                   node_binary_int(g, OP_LT, sorted[0], null_code));
    struct node *renumbered = node_scatter(g, REDUCE_SET, node_blank(g, TYPE_I32, &marks->shape),
                                           sorted[1], node_places(g, marks));
    return (struct used_codes){node_cast(g, sorted[0], TYPE_I32), marks,
                               node_reshape(g, renumbered, tensor_shape(tensor))};
}

static struct tensor without_entries(struct graph *g, struct tensor tensor)
{
    tensor.dictionary = texts_collect(g, NULL, 0);
    return tensor;
}

struct tensor texts_trim(struct graph *g, struct tensor tensor)
{
    if (!tensor.dictionary)
        return tensor;
    if (tensor_size(tensor) == 0)
        return without_entries(g, tensor);
    if (texts_are_on_host(tensor))
        return texts_trim_on_host(g, tensor);
    struct used_codes used = texts_are_sparse(tensor, tensor_size(tensor), CODES_WORTH_SORTING)
                                 ? find_by_sorting(g, tensor)
                                 : find_by_marking(g, tensor);
    int64_t n_used = graph_read_size(g, node_count_marks(g, used.marks),
                                     MIN(tensor_size(tensor), texts_code_count(tensor)));
    struct node *picks = tensor.dictionary->picks;
    if (n_used == 0)
        return without_entries(g, tensor);
    if (n_used == texts_facts(tensor).count && !picks)
        return tensor;
    struct node *numbers = node_compact(g, used.marks, used.codes, n_used);
    struct entries entries = entries_take(g, texts_entries(g, tensor),
                                          picks ? node_look_up(g, picks, numbers) : numbers);
    entries.is_sorted = texts_are_sorted(tensor);
    entries.is_distinct = entries.is_sorted || texts_facts(tensor).is_distinct;
    struct node *codes = node_binary_int(g, OP_MAX, used.renumbered, 0);
    return texts_make(g, tensor, node_line_up(g, codes, tensor_data(tensor)), entries);
}

struct tensor texts_export(struct graph *g, struct tensor tensor, bool sorts)
{
    if (tensor.dictionary && !texts_are_on_host(tensor) && tensor_size(tensor) > 0 &&
        tensor_size(tensor) <= FEW_ELEMENTS) {
        tensor = texts_trim_few(g, tensor);
        if (!sorts || texts_are_sorted(tensor))
            return tensor;
        if (dictionary_is_small(texts_facts(tensor))) {
            texts_bring_to_host(g, &tensor);
            return tensor;
        }
    }
    return texts_trim(g, sorts ? texts_sorted(g, tensor) : tensor);
}
