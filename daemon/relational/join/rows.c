/* The right rows' keys are numbered, and the left rows look theirs up. Where no right key repeats,
 * that is the whole join. Otherwise each row of the result finds its own pair, so the work is even
 * however the matches are spread. */
#include "relational/join/rows.h"

#include <inttypes.h>

#include "ir/dry_run.h"
#include "relational/order.h"
#include "relational/rows.h"
#include "tensor/filter.h"
#include "tensor/move.h"

struct join_matcher {
    struct graph *g;
    struct key_codes codes;
    struct node *has_code; /* of each left row */
    struct node *sizes;    /* the right rows of each code */
};

/* For each left row: the element for its code, or `otherwise`. */
static struct node *look_up(const struct join_matcher *m, struct node *by_code,
                            struct node *otherwise)
{
    return node_select(m->g, m->has_code, code_look_up(m->g, by_code, m->codes.probes), otherwise);
}

static struct join_rows match_once(const struct join_matcher *m, enum join_kind kind,
                                   struct node *first_rows, struct node *left_keep)
{
    struct graph *g = m->g;
    struct node *right = look_up(m, first_rows, no_row(g, first_rows->type));
    struct node *matched = row_exists(g, right);
    if (kind == JOIN_SEMI)
        return (struct join_rows){.keep = matched};
    if (kind == JOIN_ANTI)
        return (struct join_rows){.keep = node_both(g, left_keep, node_unary(g, OP_NOT, matched))};
    graph_realize(g, &right, 1); /* or every column would look it up again */
    return (struct join_rows){.right = right, .keep = kind == JOIN_INNER ? matched : left_keep};
}

static void check_row_count(struct graph *g, double count)
{
    if (count > (double)MAX_ELEMENTS)
        graph_fail(g, E_LIMIT, "the join would have %.3g rows, which no array can", count);
}

/* The total of `emitted`. A rough one shows whether the exact one has wrapped. */
static int64_t count_result(const struct join_matcher *m, struct node *emitted)
{
    struct graph *g = m->g;
    struct node *totals[] = {node_reduce(g, REDUCE_SUM, emitted, NULL, 1),
                             node_reduce(g, REDUCE_SUM, node_cast(g, emitted, TYPE_F64), NULL, 1)};
    union scalar total[] = {{.i = emitted->count + m->codes.rows->count}, {.f = 0}};
    if (!graph_read(g, totals, 2, total)) {
        graph_note_estimate(g, total[0].i);
        return total[0].i;
    }
    check_row_count(g, total[1].f);

    const struct device_info *device =
        device_info(emitted->device ? emitted->device : g->default_device);
    size_t row_bytes = 2 * type_size(row_number_type(emitted->count)) + type_size(m->sizes->type);
    uint64_t size_bytes = total[0].u * row_bytes;
    if (size_bytes > device->limit_bytes)
        graph_fail(g, E_MEMORY,
                   "the join would have %" PRId64 " rows, and pairing them takes %s, but %s has %s",
                   total[0].i, size_text(size_bytes).text, device->name,
                   size_text(device->limit_bytes).text);
    return total[0].i;
}

/* The left row of each row of the result is the number of left rows that have ended by then. */
static struct node *repeat_left(struct graph *g, struct node *ends, int64_t total)
{
    enum type type = row_number_type(ends->count);
    struct node *marks = node_broadcast(g, node_integer(g, type, 0), &(struct shape){1, {total}});
    struct node *places =
        node_select(g, node_binary_int(g, OP_LT, ends, total), ends, node_integer(g, TYPE_I64, -1));
    return node_scan(g, node_scatter(g, REDUCE_SUM, marks, places, node_integer(g, type, 1)), 0);
}

/* The right rows by code, and in their own order within a code. */
static struct node *sort_right(const struct join_matcher *m)
{
    struct graph *g = m->g;
    int bits = 64 - __builtin_clzll((uint64_t)m->codes.count);
    struct node *codes = node_cast(g, m->codes.rows, bits <= 32 ? TYPE_U32 : TYPE_U64);
    codes = node_binary_int(g, OP_MIN, codes, m->codes.count); /* -1 goes last */
    return node_cast(g, order_argsort_codes(g, codes, bits, NULL), m->sizes->type);
}

/* `starts` is where each left row's pairs start in the result. */
static struct node *pair_right(const struct join_matcher *m, struct node *left, struct node *starts,
                               struct node *matches)
{
    struct graph *g = m->g;
    struct node *sizes = node_cast(g, m->sizes, TYPE_I64);
    struct node *runs = node_binary(g, OP_SUB, node_scan(g, sizes, 0), sizes);
    struct node *shifts = node_binary(g, OP_SUB, code_look_up(g, runs, m->codes.probes), starts);
    left = node_cast(g, left, TYPE_I64);
    struct node *places =
        node_binary(g, OP_ADD, node_gather(g, shifts, left), node_iota(g, &left->shape));
    struct node *matched = node_cast(g, node_gather(g, matches, left), TYPE_BOOL);
    places = node_select(g, matched, places, node_integer(g, TYPE_I64, 0));
    return node_select(g, matched, node_gather(g, sort_right(m), places),
                       no_row(g, m->sizes->type));
}

static struct join_rows match_all(const struct join_matcher *m, enum join_kind kind,
                                  struct node *left_keep)
{
    struct graph *g = m->g;
    struct node *matches = look_up(m, m->sizes, node_integer(g, m->sizes->type, 0));
    graph_realize(g, &matches, 1);
    struct node *emitted = node_cast(g, matches, TYPE_I64);
    if (kind != JOIN_INNER)
        emitted = node_binary(g, OP_MAX, emitted,
                              left_keep ? node_cast(g, left_keep, TYPE_I64)
                                        : node_integer(g, TYPE_I64, 1));
    int64_t total = count_result(m, emitted);
    struct node *ends = node_scan(g, emitted, 0);
    struct node *left = repeat_left(g, ends, total);
    return (struct join_rows){left,
                              pair_right(m, left, node_binary(g, OP_SUB, ends, emitted), matches)};
}

/* Which right rows some left row has the keys of. */
static struct node *matched_right(const struct join_matcher *m)
{
    struct graph *g = m->g;
    struct node *probed =
        key_codes_sizes(g, &(struct key_codes){m->codes.count, m->codes.probes}, NULL);
    return node_both(g, node_binary_int(g, OP_NE, m->codes.rows, -1),
                     node_cast(g, code_look_up(g, probed, m->codes.rows), TYPE_BOOL));
}

void join_rows_append_unmatched(struct graph *g, struct join_rows *rows, struct node *matched,
                                struct node *right_keep)
{
    struct tensor right = tensor_of(node_cast(g, node_iota(g, &matched->shape), rows->right->type));
    right.keep = node_both(g, right_keep, node_unary(g, OP_NOT, matched));
    struct node *extra = tensor_data(tensor_settle(g, right));
    struct node *none = node_broadcast(g, no_row(g, rows->left->type), &extra->shape);
    rows->left = node_concatenate(g, (struct node *[]){rows->left, none}, 2, 0);
    rows->right = node_concatenate(g, (struct node *[]){rows->right, extra}, 2, 0);
}

struct join_rows join_rows_find(struct graph *g, enum join_kind kind, int n_keys,
                                struct join_side left, struct join_side right)
{
    struct join_matcher m = {
        g, key_codes_find(g, &(struct key_request){n_keys, right.rows, left.rows})};
    m.has_code = node_binary_int(g, OP_NE, m.codes.probes, -1);
    m.sizes = key_codes_sizes(g, &m.codes, NULL);
    struct node *first_rows = key_codes_first_rows(g, &m.codes);
    if (kind == JOIN_SEMI || kind == JOIN_ANTI)
        return match_once(&m, kind, first_rows, left.keep);
    if (kind != JOIN_FULL) {
        struct node *most = node_reduce(g, REDUCE_MAX, m.sizes, NULL, 1);
        graph_realize(g, (struct node *[]){first_rows, most}, 2);
        /* The keys of the smaller table are likely to be distinct. */
        union scalar repeats = {.i = m.codes.rows->count <= m.codes.probes->count ? 1 : 2};
        graph_read(g, &most, 1, &repeats);
        if (repeats.i <= 1)
            return match_once(&m, kind, first_rows, left.keep);
    }
    struct join_rows rows = match_all(&m, kind, left.keep);
    if (kind == JOIN_FULL)
        join_rows_append_unmatched(g, &rows, matched_right(&m), right.keep);
    graph_realize(g, (struct node *[]){rows.left, rows.right}, 2);
    return rows;
}

static struct node *kept_rows(struct graph *g, struct join_side side)
{
    struct tensor rows = tensor_of(rows_numbered(g, side.n_rows, side.device));
    rows.keep = side.keep;
    return tensor_data(tensor_settle(g, rows));
}

struct join_rows join_rows_cross(struct graph *g, enum join_kind kind, struct join_side left,
                                 struct join_side right)
{
    struct node *lefts = kept_rows(g, left), *rights = kept_rows(g, right);
    if (kind == JOIN_LEFT && rights->count == 0)
        rights = node_reshape(g, no_row(g, rights->type), &(struct shape){1, {1}});
    check_row_count(g, (double)lefts->count * (double)rights->count);
    const struct shape grid = {2, {lefts->count, rights->count}};
    const struct shape pairs = {1, {lefts->count * rights->count}};
    lefts = node_broadcast(g, node_as_column(g, lefts, 2), &grid);
    return (struct join_rows){node_reshape(g, lefts, &pairs),
                              node_reshape(g, node_broadcast(g, rights, &grid), &pairs)};
}
