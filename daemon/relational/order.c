/* Sorting by any keys, with STEP_SORT. Neighbouring keys and their null flags are packed into as
 * few words as hold them, and the words are sorted from the last to the first. */
#include "relational/order.h"

#include "tensor/move.h"

enum {
    WORD_BITS = 64
};

/* What one sort goes by: plain values without nulls, which differ only in their low `bits`. */
struct word {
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
    return (int64_t)(UINT64_MAX >> (WORD_BITS - bits));
}

int order_bits(struct tensor x)
{
    if (x.dtype.id != TYPE_STR)
        return x.dtype.id == TYPE_BOOL ? 1 : 8 * (int)type_size(tensor_data(x)->type);
    int bits = 1;
    while (INT64_C(1) << bits < x.dictionary->count)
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
    struct node *code = tensor_data(x);
    if (x.dtype.id != TYPE_STR && (type_is_float(code->type) || type_is_signed(code->type)))
        code = signed_code(g, code, bits);
    code = node_cast(g, code, bits <= 32 ? TYPE_U32 : TYPE_U64);
    if (descending)
        code = node_binary_int(g, OP_XOR, code, low_mask(bits));
    return x.valid ? node_select(g, x.valid, code, node_integer(g, code->type, 0)) : code;
}

struct node **order_step(struct graph *g, struct step_spec spec)
{
    const struct shape *shape = &spec.fused_inputs[0]->shape;
    struct node **fused_inputs = GRAPH_NEW(g, struct node *, spec.n_fused_inputs);
    spec.space = shape->rank > 1 ? *shape : (struct shape){2, {1, shape->dims[0]}};
    spec.row_rank = spec.space.rank - 1;
    for (int i = 0; i < spec.n_fused_inputs; i++)
        fused_inputs[i] = node_reshape(g, spec.fused_inputs[i], &spec.space);
    spec.fused_inputs = fused_inputs;
    return node_step(g, &spec);
}

/* Gives the word's values in order if `gives_values`, then `tags` in that order if not NULL. */
static struct node **sort_word(struct graph *g, struct word word, struct node *tags,
                               bool gives_values)
{
    const struct shape *shape = &word.values->shape;
    const struct step_output outputs[] = {{word.values->type, *shape}, {TYPE_I64, *shape}};
    if (tags)
        tags = node_cast(g, tags, shape->dims[shape->rank - 1] <= UINT32_MAX ? TYPE_U32 : TYPE_U64);
    return order_step(g, (struct step_spec){.kind = STEP_SORT,
                                            .params = {.order = {word.descending, word.bits}},
                                            .n_fused_inputs = tags ? 2 : 1,
                                            .fused_inputs = (struct node *[]){word.values, tags},
                                            .n_outputs = gives_values + (tags != NULL),
                                            .outputs = outputs + !gives_values});
}

static struct node *unsorted_indices(struct graph *g, const struct node *values)
{
    struct node *indices = node_coordinate(g, &values->shape, values->shape.rank - 1);
    return node_pin(g, indices, values->device);
}

/* `order` is what the words that matter less gave, or NULL. */
static struct node *refine_order(struct graph *g, struct node *order, struct word word)
{
    if (!order)
        return sort_word(g, word, unsorted_indices(g, word.values), false)[0];
    word.values = node_take_along(g, word.values, order);
    return sort_word(g, word, order, false)[0];
}

/* Puts a code above the bits that `word` has, first sorting by those if there is no room. */
static void pack_code(struct graph *g, struct word *word, struct node **order, struct node *code,
                      int bits)
{
    if (word->bits > 0 && word->bits + bits > WORD_BITS) {
        *order = refine_order(g, *order, *word);
        word->bits = 0;
    }
    enum type type = unsigned_type_for(word->bits + bits);
    code = node_cast(g, code, type);
    if (word->bits > 0)
        code = node_binary(g, OP_OR, node_binary_int(g, OP_SHL, code, word->bits),
                           node_cast(g, word->values, type));
    *word = (struct word){code, word->bits + bits};
}

struct node *order_argsort(struct graph *g, const struct tensor *keys, const bool *descending,
                           int count)
{
    if (tensor_size(keys[0]) == 0)
        return unsorted_indices(g, tensor_data(keys[0]));
    if (count == 1 && !keys[0].valid)
        return refine_order(
            g, NULL,
            (struct word){tensor_data(keys[0]), order_bits(keys[0]), descending && descending[0]});
    struct node *order = NULL;
    struct word word = {0};
    for (int i = count - 1; i >= 0; i--) {
        pack_code(g, &word, &order, order_code(g, keys[i], descending && descending[i]),
                  order_bits(keys[i]));
        if (keys[i].valid)
            pack_code(g, &word, &order, node_unary(g, OP_NOT, keys[i].valid), 1);
    }
    return refine_order(g, order, word);
}

struct node *order_argsort_codes(struct graph *g, struct node *codes, int bits,
                                 struct node **sorted)
{
    struct node *indices = unsorted_indices(g, codes);
    if (sorted)
        *sorted = codes;
    if (codes->count == 0)
        return indices;
    struct node **results =
        sort_word(g, (struct word){codes, MAX(bits, 1)}, indices, sorted != NULL);
    if (sorted)
        *sorted = *results++;
    return *results;
}

struct tensor order_sort(struct graph *g, struct tensor x, bool descending)
{
    if (tensor_size(x) == 0)
        return x;
    if (x.valid) {
        struct node *order = order_argsort(g, &x, &descending, 1);
        return TENSOR_MOVE(g, x, node_take_along, order);
    }
    x.planes[0] =
        sort_word(g, (struct word){tensor_data(x), order_bits(x), descending}, NULL, true)[0];
    return x;
}
