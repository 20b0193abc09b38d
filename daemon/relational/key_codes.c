/* Codes are u64 expressions, so those that need no hash table fuse into whatever uses them. */
#include "relational/key_codes.h"

#include "relational/key_dense.h"
#include "relational/key_ranges.h"
#include "relational/order.h"

enum {
    /* Arrays by code may be this long in any case, and else about as long as the rows. A join
     * keeps so little for each code that it can afford more. */
    FEW_CODES = 4096,
    JOIN_CODES_PER_ROW = 8,
};

static struct node *constant(struct graph *g, uint64_t value)
{
    return node_scalar(g, TYPE_U64, (union scalar){.u = value});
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
                          side_of(g, request->probes, key, range, true), range.span,
                          origin_of_key(g, key, request->rows.keys[key], range.low)};
    struct node *valid = request->rows.keys[key].valid;
    if (!valid)
        return digit;
    if (digit.highest == UINT64_MAX)
        digit_make_dense(g, &digit, request->ordered);
    digit.rows.code = node_select(g, valid, digit.rows.code, constant(g, ++digit.highest));
    digit.origin = origin_with_null(g, digit.origin, key, digit.highest);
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
        digit_make_dense(g, both[i], ordered);
    }
    append_side(g, &number->rows, digit.rows, digit.highest + 1);
    append_side(g, &number->probes, digit.probes, digit.highest + 1);
    number->highest = highest;
    number->origin = origin_of_pair(g, number->origin, digit.origin, digit.highest + 1);
}

/* Chooses in 32 bits where those hold every code, which a GPU does in half the steps. */
static struct node *code_or(struct graph *g, struct side side, int64_t count, int64_t otherwise)
{
    if (!side.code)
        return NULL;
    if (!side.live)
        return node_cast(g, side.code, TYPE_I64);
    enum type type = count <= INT32_MAX ? TYPE_I32 : TYPE_I64;
    struct node *code = node_cast(g, side.code, type);
    return node_cast(g, node_select(g, side.live, code, node_integer(g, type, otherwise)),
                     TYPE_I64);
}

struct key_codes key_codes_find(struct graph *g, const struct key_request *request)
{
    int64_t n_rows = tensor_size(request->rows.keys[0]);
    int64_t most_codes = MAX(FEW_CODES, n_rows * (request->probes.keys ? JOIN_CODES_PER_ROW : 1));
    struct key_range *ranges = GRAPH_NEW(g, struct key_range, request->n_keys);
    bool guessed = key_ranges_find(g, request, most_codes, ranges);

    struct digit number = digit_of(g, request, 0, ranges[0], guessed);
    for (int i = 1; i < request->n_keys; i++)
        append(g, &number, digit_of(g, request, i, ranges[i], guessed), request->ordered);
    struct sorted_rows sorted = {0};
    if (number.highest >= (uint64_t)most_codes)
        sorted = digit_make_dense(g, &number, request->ordered);

    int64_t count = (int64_t)number.highest + 1 + guessed;
    if (guessed)
        number.rows = (struct side){code_or(g, number.rows, count, count - 1), request->rows.live};
    return (struct key_codes){count,
                              code_or(g, number.rows, count, -1),
                              code_or(g, number.probes, count, -1),
                              guessed,
                              number.origin,
                              sorted};
}

/* A check that failed among the sorted rows would not name the first position. */
struct node *key_codes_fold(struct graph *g, const struct key_codes *codes, enum reduce_op op,
                            struct node *values)
{
    if (!codes->sorted.rows || values->has_checks)
        return node_aggregate(g, op, codes->rows, values, codes->count);
    values = node_gather(g, node_broadcast(g, values, &codes->rows->shape), codes->sorted.rows);
    return node_aggregate(g, op, codes->sorted.codes, values, codes->count);
}

struct node *key_codes_first_rows(struct graph *g, const struct key_codes *codes)
{
    struct node *rows = node_iota(g, &codes->rows->shape);
    rows = node_cast(g, rows, row_number_type(rows->count));
    return key_codes_fold(g, codes, REDUCE_MIN, rows);
}

/* The ones are made without a scalar, so that asking twice gives the same node. */
struct node *key_codes_sizes(struct graph *g, const struct key_codes *codes, struct node *live)
{
    enum type type = row_number_type(codes->rows->count);
    if (live)
        return key_codes_fold(g, codes, REDUCE_SUM, node_cast(g, live, type));
    struct node *positions = codes->sorted.rows ? codes->sorted.codes : codes->rows;
    struct node *ones = node_cast(g, node_binary(g, OP_EQ, positions, positions), type);
    return node_aggregate(g, REDUCE_SUM, positions, ones, codes->count);
}

struct node *row_exists(struct graph *g, struct node *row_numbers)
{
    return node_cast(g, node_unary(g, OP_NOT, row_numbers), TYPE_BOOL);
}

struct node *code_look_up(struct graph *g, struct node *by_code, struct node *codes)
{
    return node_gather(g, by_code, node_binary_int(g, OP_MAX, codes, 0));
}
