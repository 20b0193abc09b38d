/* A decoder is a tree with a key at each leaf. Decoding undoes one stage at each level. */
#include "relational/keys/decoder.h"

#include "relational/order.h"

struct key_decoder {
    void (*decode)(struct graph *g, const struct key_decoder *decoder, struct node *codes,
                   struct tensor *keys);
    const struct key_decoder *inner, *lower;
    int64_t constant; /* the bits of a u64 */
    int number;
    struct tensor key;
    struct node *list;
    struct split_keys split;
};

static const struct key_decoder *decoder_new(struct graph *g, struct key_decoder fields)
{
    struct key_decoder *decoder = GRAPH_NEW(g, struct key_decoder, 1);
    *decoder = fields;
    return decoder;
}

/* The inverse of order_code. */
static struct node *value_of_code(struct graph *g, struct tensor key, struct node *code)
{
    enum type type = tensor_data(key)->type;
    if (key.dtype.id == TYPE_STR || !(type_is_float(type) || type_is_signed(type)))
        return node_cast(g, code, type);
    static const enum type unsigned_types[] = {
        [1] = TYPE_U8, [2] = TYPE_U16, [4] = TYPE_U32, [8] = TYPE_U64};
    int64_t sign = (int64_t)(UINT64_C(1) << (order_bits(key) - 1));
    code = node_cast(g, code, unsigned_types[type_size(type)]);
    struct node *raw = node_binary_int(g, OP_XOR, code, sign);
    if (type_is_float(type))
        raw =
            node_select(g, node_binary_int(g, OP_LT, code, sign), node_unary(g, OP_NOT, code), raw);
    return node_map(g, OP_BITCAST, type, &raw);
}

static void decode_key(struct graph *g, const struct key_decoder *decoder, struct node *codes,
                       struct tensor *keys)
{
    codes = node_binary_int(g, OP_ADD, codes, decoder->constant);
    keys[decoder->number] = (struct tensor){.dtype = decoder->key.dtype,
                                            .planes = {value_of_code(g, decoder->key, codes)},
                                            .dictionary = decoder->key.dictionary};
}

const struct key_decoder *key_decoder_of_key(struct graph *g, int number, struct tensor key,
                                             uint64_t low)
{
    return decoder_new(g, (struct key_decoder){decode_key, .constant = (int64_t)low,
                                               .number = number, .key = key});
}

static void decode_null(struct graph *g, const struct key_decoder *decoder, struct node *codes,
                        struct tensor *keys)
{
    struct node *valid = node_binary_int(g, OP_NE, codes, decoder->constant);
    key_decoder_apply(g, decoder->inner, node_select(g, valid, codes, node_integer(g, TYPE_U64, 0)),
                      keys);
    keys[decoder->number].valid = valid;
}

const struct key_decoder *key_decoder_with_null(struct graph *g, const struct key_decoder *values,
                                                int number, uint64_t null_code)
{
    return decoder_new(g, (struct key_decoder){decode_null, values, .constant = (int64_t)null_code,
                                               .number = number});
}

static void decode_split(struct graph *g, const struct key_decoder *decoder, struct node *codes,
                         struct tensor *keys)
{
    struct tensor *parts = GRAPH_NEW(g, struct tensor, decoder->split.count);
    key_decoder_apply(g, decoder->inner, codes, parts);
    keys_join(g, &decoder->split, parts, keys);
}

const struct key_decoder *key_decoder_of_split(struct graph *g, const struct key_decoder *parts,
                                               struct split_keys split)
{
    return decoder_new(g, (struct key_decoder){decode_split, parts, .split = split});
}

static void decode_pair(struct graph *g, const struct key_decoder *decoder, struct node *codes,
                        struct tensor *keys)
{
    key_decoder_apply(g, decoder->inner, node_binary_int(g, OP_FLOOR_DIV, codes, decoder->constant),
                      keys);
    key_decoder_apply(g, decoder->lower, node_binary_int(g, OP_MOD, codes, decoder->constant),
                      keys);
}

const struct key_decoder *key_decoder_of_pair(struct graph *g, const struct key_decoder *upper,
                                              const struct key_decoder *lower, uint64_t base)
{
    return decoder_new(g, (struct key_decoder){decode_pair, upper, lower, (int64_t)base});
}

static void decode_list(struct graph *g, const struct key_decoder *decoder, struct node *codes,
                        struct tensor *keys)
{
    int64_t count = decoder->list->count;
    struct node *listed =
        node_broadcast(g, node_integer(g, TYPE_U64, (int64_t)HASH_NO_KEY), &codes->shape);
    if (count > 0) {
        struct node *places = node_cast(g, node_binary_int(g, OP_MIN, codes, count - 1), TYPE_I64);
        listed = node_select(g, node_binary_int(g, OP_LT, codes, count),
                             node_cast(g, node_gather(g, decoder->list, places), TYPE_U64), listed);
    }
    key_decoder_apply(g, decoder->inner, node_pin(g, listed, codes->device), keys);
}

const struct key_decoder *key_decoder_of_list(struct graph *g, const struct key_decoder *listed,
                                              struct node *list)
{
    return decoder_new(g, (struct key_decoder){decode_list, listed, .list = list});
}

void key_decoder_apply(struct graph *g, const struct key_decoder *decoder, struct node *codes,
                       struct tensor *keys)
{
    decoder->decode(g, decoder, node_cast(g, codes, TYPE_U64), keys);
}
