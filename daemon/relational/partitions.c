#include "relational/partitions.h"

#include "relational/order.h"
#include "relational/rows.h"

static struct node *one_code(struct graph *g, struct tensor model, struct node *live)
{
    struct node *code = node_integer(g, TYPE_I64, 0);
    if (live)
        code = node_select(g, live, code, no_row(g, TYPE_I64));
    code = node_broadcast(g, code, &(struct shape){1, {tensor_shape(model)->dims[0]}});
    return node_pin(g, code, tensor_device(model));
}

struct key_codes partitions_find_codes(struct graph *g, const struct key_request *request,
                                       struct tensor rows, const struct tensor *probes)
{
    if (request->n_keys > 0)
        return key_codes_find(g, request);
    return (struct key_codes){1, one_code(g, rows, request->rows.live),
                              probes ? one_code(g, *probes, request->probes.live) : NULL};
}

struct node *partitions_order(struct graph *g, const struct key_codes *codes, bool may_lack_code,
                              const struct tensor *keys, const bool *descending, int n_keys)
{
    int n_codes = codes->count > 1 || may_lack_code;
    if (n_codes + n_keys == 0)
        return node_pin(g, node_iota(g, &codes->rows->shape), codes->rows->device);
    struct tensor *all = GRAPH_NEW(g, struct tensor, n_codes + n_keys);
    bool *flags = GRAPH_NEW(g, bool, n_codes + n_keys);
    enum type narrow = codes->count <= UINT8_MAX    ? TYPE_U8
                       : codes->count <= UINT16_MAX ? TYPE_U16
                                                    : row_number_type(codes->count);
    all[0] = tensor_of(node_binary_int(g, OP_MIN, node_cast(g, codes->rows, narrow), codes->count));
    for (int i = 0; i < n_keys; i++) {
        all[n_codes + i] = keys[i];
        flags[n_codes + i] = descending && descending[i];
    }
    return order_argsort(g, all, flags, n_codes + n_keys);
}

struct row_ranges partitions_ranges(struct graph *g, const struct key_codes *codes)
{
    struct node *sizes = node_cast(g, key_codes_sizes(g, codes, NULL), TYPE_I64);
    struct node *ends = node_scan(g, sizes, 0), *starts = node_binary(g, OP_SUB, ends, sizes);
    struct node *most = node_reduce(g, REDUCE_MAX, sizes, NULL, 1);
    graph_realize(g, (struct node *[]){starts, ends, most}, 3);
    union scalar longest = {.i = codes->rows->count};
    if (codes->count > 1)
        graph_read(g, &most, 1, &longest);
    return (struct row_ranges){starts, ends, longest.i};
}

struct row_ranges partitions_look_up(struct graph *g, struct row_ranges by_code, struct node *codes)
{
    return (struct row_ranges){code_look_up(g, by_code.starts, codes),
                               code_look_up(g, by_code.ends, codes), by_code.longest};
}
