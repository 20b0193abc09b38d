/* Codes are u64 expressions, so those that need no hash table fuse into whatever uses them. */
#include "relational/keys/codes.h"

#include "ir/dry_run.h"
#include "relational/keys/dense.h"
#include "relational/keys/ranges.h"
#include "relational/order.h"

enum {
    /* Codes are made dense if there are more than this and more than the rows. A join keeps so
     * little for each code that it can afford several for each row. */
    FEW_CODES = 4096,
    JOIN_CODES_PER_ROW = 8,
};

static struct node *constant(struct graph *g, uint64_t value)
{
    return node_scalar(g, TYPE_U64, (union scalar){.u = value});
}

/* With `may_stray`, a key outside the range is no longer live. */
static struct row_codes row_codes_of(struct graph *g, struct key_rows rows, int key,
                                     struct key_range range, bool may_stray)
{
    if (!rows.keys)
        return (struct row_codes){0};
    struct node *code = order_code(g, rows.keys[key], false);
    struct row_codes codes = {node_binary_int(g, OP_SUB, code, (int64_t)range.low), rows.live};
    if (may_stray) {
        struct node *is_inside = node_binary_int(g, OP_LE, codes.code, (int64_t)range.span);
        if (rows.keys[key].valid)
            is_inside =
                node_binary(g, OP_OR, is_inside, node_unary(g, OP_NOT, rows.keys[key].valid));
        codes.live = node_both(g, codes.live, is_inside);
    }
    codes.code = node_cast(g, codes.code, TYPE_U64);
    return codes;
}

static struct partial_codes codes_of_key(struct graph *g, const struct key_request *request,
                                         int key, struct key_range range, bool guessed)
{
    struct partial_codes part = {row_codes_of(g, request->rows, key, range, guessed),
                                 row_codes_of(g, request->probes, key, range, true), range.span,
                                 key_decoder_of_key(g, key, request->rows.keys[key], range.low)};
    struct node *valid = request->rows.keys[key].valid;
    if (!valid)
        return part;
    if (part.highest == UINT64_MAX)
        partial_codes_make_dense(g, &part, request->ordered);
    part.rows.code = node_select(g, valid, part.rows.code, constant(g, ++part.highest));
    part.decoder = key_decoder_with_null(g, part.decoder, key, part.highest);
    return part;
}

static bool can_append(const struct partial_codes *combined, const struct partial_codes *part,
                       uint64_t *highest)
{
    return part->highest < UINT64_MAX &&
           !__builtin_mul_overflow(combined->highest, part->highest + 1, highest) &&
           !__builtin_add_overflow(*highest, part->highest, highest);
}

static void append_codes(struct graph *g, struct row_codes *combined, struct row_codes part,
                         uint64_t base)
{
    if (!combined->code)
        return;
    struct node *shifted = node_binary(g, OP_MUL, combined->code, constant(g, base));
    combined->code = node_binary(g, OP_ADD, shifted, part.code);
    combined->live = node_both(g, combined->live, part.live);
}

/* Adds a less significant key. Where the two together pass 64 bits, the wider is made dense, and
 * then if need be the other. */
static void append(struct graph *g, struct partial_codes *combined, struct partial_codes part,
                   bool ordered)
{
    struct partial_codes *wider = combined->highest > part.highest ? combined : &part;
    struct partial_codes *both[] = {wider, wider == combined ? &part : combined};
    uint64_t highest = 0;
    for (size_t i = 0; !can_append(combined, &part, &highest); i++) {
        if (i == ARRAY_LEN(both))
            graph_fail(g, E_LIMIT, "the keys have too many distinct values to be combined");
        partial_codes_make_dense(g, both[i], ordered);
    }
    append_codes(g, &combined->rows, part.rows, part.highest + 1);
    append_codes(g, &combined->probes, part.probes, part.highest + 1);
    combined->highest = highest;
    combined->decoder = key_decoder_of_pair(g, combined->decoder, part.decoder, part.highest + 1);
}

/* Chooses in 32 bits where those hold every code, which a GPU does in half the steps. */
static struct node *code_or(struct graph *g, struct row_codes codes, int64_t count,
                            int64_t otherwise)
{
    if (!codes.code)
        return NULL;
    if (!codes.live)
        return node_cast(g, codes.code, TYPE_I64);
    enum type type = count <= INT32_MAX ? TYPE_I32 : TYPE_I64;
    struct node *code = node_cast(g, codes.code, type);
    return node_cast(g, node_select(g, codes.live, code, node_integer(g, type, otherwise)),
                     TYPE_I64);
}

static struct key_codes find_by_planes(struct graph *g, struct key_request request)
{
    struct split_keys split = keys_split(g, request.rows.keys, request.probes.keys, request.n_keys);
    request.n_keys = split.count;
    request.rows.keys = split.keys;
    request.probes.keys = split.others;
    struct key_codes codes = key_codes_find(g, &request);
    codes.decoder = key_decoder_of_split(g, codes.decoder, split);
    return codes;
}

struct key_codes key_codes_find(struct graph *g, const struct key_request *given)
{
    if (keys_need_splitting(given->rows.keys, given->n_keys))
        return find_by_planes(g, *given);
    struct key_request ordered = *given;
    if (!given->probes.keys)
        ordered.rows.keys = order_keys(g, given->rows.keys, given->n_keys);
    const struct key_request *request = &ordered;
    int64_t n_rows = tensor_size(request->rows.keys[0]);
    int64_t most_codes = MAX(FEW_CODES, n_rows * (request->probes.keys ? JOIN_CODES_PER_ROW : 1));
    struct key_range *ranges = GRAPH_NEW(g, struct key_range, request->n_keys);
    int n_estimates = g->dry ? g->dry->n_estimates : 0;
    bool guessed = key_ranges_find(g, request, most_codes, ranges);

    struct partial_codes combined = codes_of_key(g, request, 0, ranges[0], guessed);
    for (int i = 1; i < request->n_keys; i++)
        append(g, &combined, codes_of_key(g, request, i, ranges[i], guessed), request->ordered);
    struct sorted_rows sorted = {0};
    if (combined.highest >= (uint64_t)most_codes)
        sorted = partial_codes_make_dense(g, &combined, request->ordered);

    int64_t count = (int64_t)combined.highest + 1 + guessed;
    if (g->dry && g->dry->n_estimates > n_estimates)
        graph_note_estimate(g, count);
    if (guessed)
        combined.rows =
            (struct row_codes){code_or(g, combined.rows, count, count - 1), request->rows.live};
    return (struct key_codes){count,
                              code_or(g, combined.rows, count, -1),
                              code_or(g, combined.probes, count, -1),
                              guessed,
                              combined.decoder,
                              sorted};
}

/* Values with checks are not read in sorted order, where an error would name the wrong position. */
struct node *key_codes_reduce(struct graph *g, const struct key_codes *codes, enum reduce_op op,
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
    return key_codes_reduce(g, codes, REDUCE_MIN, rows);
}

/* The ones are made without a scalar, so that asking twice gives the same node. */
struct node *key_codes_sizes(struct graph *g, const struct key_codes *codes, struct node *live)
{
    enum type type = row_number_type(codes->rows->count);
    if (live)
        return key_codes_reduce(g, codes, REDUCE_SUM, node_cast(g, live, type));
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
