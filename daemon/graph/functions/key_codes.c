/* Codes are u64 expressions, so those that need no hash table fuse into whatever uses them. */
#include "graph/functions/key_codes.h"

#include "graph/functions/key_ranges.h"
#include "graph/functions/order.h"

enum {
    /* Arrays by code may be this long in any case, and else about as long as the rows. A join
     * keeps so little for each code that it can afford more. */
    FEW_CODES = 4096,
    JOIN_CODES_PER_ROW = 8,
    /* The first table that is tried fits a GPU's cache. Each next one is this much larger. */
    FIRST_CAPACITY = 1 << 22,
    CAPACITY_GROWTH = 16,
};

/* A code for each row, which means nothing where `live` is false. No code if there are no rows. */
struct side {
    struct node *code, *live;
};

struct digit {
    struct side rows, probes;
    uint64_t highest;
};

static struct node *constant(struct graph *g, uint64_t value)
{
    return node_scalar(g, TYPE_U64, (union scalar){.u = value});
}

static struct node *hash_keys(struct graph *g, struct side side)
{
    return side.live ? node_select(g, side.live, side.code, constant(g, HASH_NO_KEY)) : side.code;
}

/* A join's keys are mostly distinct, and a group's seldom are. */
static struct hash_table fill_table(struct graph *g, const struct digit *digit)
{
    struct node *keys = hash_keys(g, digit->rows);
    int64_t enough = 2;
    while (enough < 2 * keys->count)
        enough *= 2;
    for (int64_t capacity = FIRST_CAPACITY; capacity < enough && !digit->probes.code;
         capacity *= CAPACITY_GROWTH) {
        struct hash_table table = node_hash_insert(g, keys, capacity);
        union scalar is_full;
        graph_read(g, &table.is_full, 1, &is_full);
        if (!is_full.i)
            return table;
    }
    return node_hash_insert(g, keys, enough);
}

/* Each slot's place among the keys in order. HASH_NO_KEY, one slot past the end, is the last. */
static struct node *rank_slots(struct graph *g, const struct hash_table *table, struct digit *digit)
{
    struct node *is_used = node_binary(g, OP_NE, table->keys, constant(g, HASH_NO_KEY));
    struct tensor slots = tensor_of(node_iota(g, &is_used->shape));
    struct node *used = tensor_settle(g, tensor_filter(g, slots, tensor_of(is_used))).data;
    int bits = 64 - __builtin_clzll(digit->highest | 1);
    struct node *keys =
        node_cast(g, node_gather(g, table->keys, used), bits <= 32 ? TYPE_U32 : TYPE_U64);
    struct node *in_order = node_gather(g, used, order_argsort_codes(g, keys, bits, NULL));

    enum type type = row_number_type(used->count);
    struct node *last = node_pin(g, node_integer(g, type, used->count), table->keys->device);
    digit->highest = (uint64_t)used->count;
    return node_scatter(g, FOLD_SET,
                        node_broadcast(g, last, &(struct shape){1, {table->keys->count + 1}}),
                        in_order, node_cast(g, node_iota(g, &used->shape), type));
}

/* Numbers the codes that occur, through a hash table. */
static void make_dense(struct graph *g, struct digit *digit, bool ordered)
{
    struct hash_table table = fill_table(g, digit);
    struct node *code = table.slots;
    if (ordered)
        code = node_gather(g, rank_slots(g, &table, digit), node_cast(g, code, TYPE_I64));
    else
        digit->highest = (uint64_t)table.keys->count;
    digit->rows.code = node_cast(g, code, TYPE_U64);
    if (!digit->probes.code)
        return;
    struct node *found = node_hash_find(g, table.keys, hash_keys(g, digit->probes));
    struct node *is_found = node_binary_int(g, OP_NE, found, -1);
    digit->probes =
        (struct side){node_cast(g, found, TYPE_U64), node_both(g, digit->probes.live, is_found)};
}

/* With `may_stray`, a key outside the range is no longer live. */
static struct side side_of(struct graph *g, struct key_rows rows, int key, struct key_range range,
                           bool may_stray)
{
    if (!rows.keys)
        return (struct side){0};
    struct node *code = order_code(g, rows.keys[key], false);
    struct side side = {node_binary_int(g, OP_SUB, code, (int64_t)range.low), rows.live};
    if (may_stray) {
        struct node *is_inside = node_binary_int(g, OP_LE, side.code, (int64_t)range.span);
        if (rows.keys[key].valid)
            is_inside =
                node_binary(g, OP_OR, is_inside, node_unary(g, OP_NOT, rows.keys[key].valid));
        side.live = node_both(g, side.live, is_inside);
    }
    side.code = node_cast(g, side.code, TYPE_U64);
    return side;
}

static struct digit digit_of(struct graph *g, const struct key_request *request, int key,
                             struct key_range range, bool guessed)
{
    struct digit digit = {side_of(g, request->rows, key, range, guessed),
                          side_of(g, request->probes, key, range, true), range.span};
    struct node *valid = request->rows.keys[key].valid;
    if (!valid)
        return digit;
    if (digit.highest == UINT64_MAX)
        make_dense(g, &digit, request->ordered);
    digit.rows.code = node_select(g, valid, digit.rows.code, constant(g, ++digit.highest));
    return digit;
}

static bool can_append(const struct digit *number, const struct digit *digit, uint64_t *highest)
{
    return digit->highest < UINT64_MAX &&
           !__builtin_mul_overflow(number->highest, digit->highest + 1, highest) &&
           !__builtin_add_overflow(*highest, digit->highest, highest);
}

static void append_side(struct graph *g, struct side *number, struct side digit, uint64_t base)
{
    if (!number->code)
        return;
    struct node *shifted = node_binary(g, OP_MUL, number->code, constant(g, base));
    number->code = node_binary(g, OP_ADD, shifted, digit.code);
    number->live = node_both(g, number->live, digit.live);
}

/* Where the two together pass 64 bits, the wider is made dense first, and then the other. */
static void append(struct graph *g, struct digit *number, struct digit digit, bool ordered)
{
    struct digit *wider = number->highest > digit.highest ? number : &digit;
    struct digit *both[] = {wider, wider == number ? &digit : number};
    uint64_t highest = 0;
    for (size_t i = 0; !can_append(number, &digit, &highest); i++) {
        if (i == ARRAY_LEN(both))
            graph_fail(g, E_LIMIT, "the keys have too many distinct values to be combined");
        make_dense(g, both[i], ordered);
    }
    append_side(g, &number->rows, digit.rows, digit.highest + 1);
    append_side(g, &number->probes, digit.probes, digit.highest + 1);
    number->highest = highest;
}

static struct node *code_or(struct graph *g, struct side side, int64_t otherwise)
{
    if (!side.code)
        return NULL;
    struct node *code = node_cast(g, side.code, TYPE_I64);
    return side.live ? node_select(g, side.live, code, node_integer(g, TYPE_I64, otherwise)) : code;
}

struct key_codes key_codes_find(struct graph *g, const struct key_request *request)
{
    int64_t n_rows = request->rows.keys[0].data->count;
    int64_t most_codes = MAX(FEW_CODES, n_rows * (request->probes.keys ? JOIN_CODES_PER_ROW : 1));
    struct key_range *ranges = GRAPH_NEW(g, struct key_range, request->n_keys);
    bool guessed = key_ranges_find(g, request, most_codes, ranges);

    struct digit number = digit_of(g, request, 0, ranges[0], guessed);
    for (int i = 1; i < request->n_keys; i++)
        append(g, &number, digit_of(g, request, i, ranges[i], guessed), request->ordered);
    if (number.highest >= (uint64_t)most_codes)
        make_dense(g, &number, request->ordered);

    int64_t count = (int64_t)number.highest + 1;
    if (guessed)
        number.rows = (struct side){code_or(g, number.rows, count++), request->rows.live};
    return (struct key_codes){count, code_or(g, number.rows, -1), code_or(g, number.probes, -1),
                              guessed};
}

struct node *key_codes_first_rows(struct graph *g, const struct key_codes *codes)
{
    struct node *rows = node_iota(g, &codes->rows->shape);
    rows = node_cast(g, rows, row_number_type(rows->count));
    return node_aggregate(g, FOLD_MIN, codes->rows, rows, codes->count);
}

/* The ones are made without a scalar, so that asking twice gives the same node. */
struct node *key_codes_sizes(struct graph *g, const struct key_codes *codes, struct node *live)
{
    struct node *ones = live ? live : node_binary(g, OP_EQ, codes->rows, codes->rows);
    ones = node_cast(g, ones, row_number_type(codes->rows->count));
    return node_aggregate(g, FOLD_SUM, codes->rows, ones, codes->count);
}

struct node *row_exists(struct graph *g, struct node *row_numbers)
{
    return node_cast(g, node_unary(g, OP_NOT, row_numbers), TYPE_BOOL);
}

struct node *code_look_up(struct graph *g, struct node *by_code, struct node *codes)
{
    return node_gather(g, by_code, node_binary_int(g, OP_MAX, codes, 0));
}
