/* Sorting by any keys, with STEP_SORT. Neighbouring keys and their null flags are packed into as
 * few 64-bit sort keys as hold them, and those are sorted by from the last to the first. */
#include "relational/order.h"

#include <assert.h>

#include "relational/keys/planes.h"
#include "tensor/move.h"
#include "tensor/object.h"
#include "tensor/texts.h"

enum {
    SORT_KEY_BITS = 64
};

/* What one sort goes by: plain values without nulls, which differ only in their low `bits`. */
struct sort_key {
    struct node *values;
    int bits;
    bool descending;
};

static enum type unsigned_type_for(int bits)
{
    return bits <= 8 ? TYPE_U8 : bits <= 16 ? TYPE_U16 : bits <= 32 ? TYPE_U32 : TYPE_U64;
}

static int64_t low_mask(int bits)
{
    return (int64_t)(UINT64_MAX >> (SORT_KEY_BITS - bits));
}

int order_bits(struct tensor x)
{
    if (x.dtype.id != TYPE_STR)
        return x.dtype.id == TYPE_BOOL ? 1 : 8 * (int)type_size(tensor_data(x)->type);
    int bits = 1;
    while (INT64_C(1) << bits < texts_code_count(x))
        bits++;
    return bits;
}

/* The codes of a signed type, in the unsigned type of its size. */
static struct node *signed_code(struct graph *g, struct node *values, int bits)
{
    enum type type = unsigned_type_for(bits);
    int64_t sign = (int64_t)(UINT64_C(1) << (bits - 1));
    struct node *raw = node_map(g, OP_BITCAST, type, &values);
    if (!type_is_float(values->type))
        return node_binary_int(g, OP_XOR, raw, sign);
    struct node *code =
        node_select(g, node_binary_int(g, OP_LT, values, 0), node_unary(g, OP_NOT, raw),
                    node_binary_int(g, OP_OR, raw, sign));
    return node_select(g, node_binary(g, OP_EQ, values, values), code, node_integer(g, type, -1));
}

struct node *order_code(struct graph *g, struct tensor x, bool descending)
{
    int bits = order_bits(x);
    texts_sort_together(g, &x, 1);
    struct node *code = tensor_data(x);
    if (x.dtype.id != TYPE_STR && (type_is_float(code->type) || type_is_signed(code->type)))
        code = signed_code(g, code, bits);
    code = node_cast(g, code, bits <= 32 ? TYPE_U32 : TYPE_U64);
    if (descending)
        code = node_binary_int(g, OP_XOR, code, low_mask(bits));
    return x.valid ? node_select(g, x.valid, code, node_integer(g, code->type, 0)) : code;
}

struct order_words order_words(struct graph *g, struct tensor x, bool descending)
{
    struct order_words words = {dtype_plane_count(x.dtype)};
    texts_sort_together(g, &x, 1);
    for (int i = 0; i < words.count; i++) {
        struct tensor plane = tensor_with_valid(tensor_of(x.planes[words.count - 1 - i]), x.valid);
        words.items[i] = order_code(g, plane, descending);
    }
    return words;
}

struct node **order_step(struct graph *g, const struct shape *shape, struct step_spec spec)
{
    struct node **fused_inputs = GRAPH_NEW(g, struct node *, spec.n_fused_inputs);
    spec.space = shape_as_rows(shape);
    spec.row_rank = spec.space.rank - 1;
    for (int i = 0; i < spec.n_fused_inputs; i++)
        fused_inputs[i] = node_reshape(g, spec.fused_inputs[i], &spec.space);
    spec.fused_inputs = fused_inputs;
    return node_step(g, &spec);
}

/* Gives the key's values in order, or their tags, or both. Tags that are NULL are the positions. */
static struct node **sort_by_key(struct graph *g, struct sort_key key, struct node *tags,
                                 bool gives_values, bool gives_tags)
{
    return node_sort(g, key.values, tags,
                     (struct sort_request){key.descending, key.bits, gives_values, gives_tags});
}

static struct node *unsorted_indices(struct graph *g, const struct node *values)
{
    struct node *indices = node_coordinate(g, &values->shape, values->shape.rank - 1);
    return node_pin(g, indices, values->device);
}

/* `order` is the result of sorting by the less significant keys, or NULL. */
static struct node *refine_order(struct graph *g, struct node *order, struct sort_key key)
{
    if (order)
        key.values = node_take_along(g, key.values, order);
    return sort_by_key(g, key, order, false, true)[0];
}

/* Puts a code above the bits that `key` has, first sorting by those if there is no room. */
static void pack_code(struct graph *g, struct sort_key *key, struct node **order, struct node *code,
                      int bits)
{
    if (key->bits > 0 && key->bits + bits > SORT_KEY_BITS) {
        *order = refine_order(g, *order, *key);
        key->bits = 0;
    }
    enum type type = unsigned_type_for(key->bits + bits);
    code = node_cast(g, code, type);
    if (key->bits > 0)
        code = node_binary(g, OP_OR, node_binary_int(g, OP_SHL, code, key->bits),
                           node_cast(g, key->values, type));
    *key = (struct sort_key){code, key->bits + bits};
}

const struct tensor *order_keys(struct graph *g, const struct tensor *keys, int count)
{
    struct tensor *ordered = GRAPH_NEW(g, struct tensor, count);
    for (int i = 0; i < count; i++)
        ordered[i] = texts_sorted(g, keys[i]);
    return ordered;
}

static struct node *argsort_by_planes(struct graph *g, const struct tensor *keys,
                                      const bool *descending, int count)
{
    struct split_keys split = keys_split(g, keys, NULL, count);
    bool *directions = GRAPH_NEW(g, bool, split.count);
    for (int i = 0; descending && i < split.count; i++)
        directions[i] = descending[split.sources[i]];
    return order_argsort(g, split.keys, directions, split.count);
}

struct node *order_argsort(struct graph *g, const struct tensor *keys, const bool *descending,
                           int count)
{
    assert(count > 0);
    if (keys_need_splitting(keys, count))
        return argsort_by_planes(g, keys, descending, count);
    if (tensor_size(keys[0]) == 0)
        return unsorted_indices(g, tensor_data(keys[0]));
    keys = order_keys(g, keys, count);
    if (count == 1 && !keys[0].valid)
        return refine_order(g, NULL,
                            (struct sort_key){tensor_data(keys[0]), order_bits(keys[0]),
                                              descending && descending[0]});
    struct node *order = NULL;
    struct sort_key key = {0};
    for (int i = count - 1; i >= 0; i--) {
        pack_code(g, &key, &order, order_code(g, keys[i], descending && descending[i]),
                  order_bits(keys[i]));
        if (keys[i].valid)
            pack_code(g, &key, &order, node_unary(g, OP_NOT, keys[i].valid), 1);
    }
    return refine_order(g, order, key);
}

struct node *order_rows(struct graph *g, struct table keys, const bool *descending)
{
    for (int i = 0; i < keys.n_columns; i++)
        if (tensor_rank(keys.columns[i]) != 1)
            graph_fail(g, E_SHAPE, "rows cannot be ordered by column \"%s\", which is %s",
                       keys.names[i], object_describe(g, object_tensor(keys.columns[i])));
    return order_argsort(g, keys.columns, descending, keys.n_columns);
}

struct node *order_argsort_codes(struct graph *g, struct node *codes, int bits,
                                 struct node **sorted)
{
    if (sorted)
        *sorted = codes;
    if (codes->count == 0)
        return unsorted_indices(g, codes);
    struct node **results =
        sort_by_key(g, (struct sort_key){codes, MAX(bits, 1)}, NULL, sorted != NULL, true);
    if (sorted)
        *sorted = *results++;
    return *results;
}

struct tensor order_sort(struct graph *g, struct tensor x, bool descending)
{
    if (tensor_size(x) == 0)
        return x;
    x = texts_sorted(g, x);
    if (x.valid || x.planes[1]) {
        struct node *order = order_argsort(g, &x, &descending, 1);
        return TENSOR_MOVE(g, x, node_take_along, order);
    }
    x.planes[0] = sort_by_key(g, (struct sort_key){tensor_data(x), order_bits(x), descending}, NULL,
                              true, false)[0];
    return x;
}
