/* A range is known from the type, or guessed from a sample, or measured by a pass over the keys.
 * The range found for a resident key stays with its buffer, and is the next query's guess. */
#include "relational/keys/ranges.h"

#include "ir/dry_run.h"
#include "relational/order.h"
#include "tensor/move.h"
#include "tensor/texts.h"

enum {
    SAMPLED_ROWS = 1 << 14,
    LEAST_ROWS_TO_SAMPLE = 1 << 18,
    /* A sample misses the ends of a wider range, and with that many groups the pass that measures
     * it is a small part of the work. */
    WIDEST_GUESS = 1024,
    GUESS_MARGIN = 16 /* a guess is widened on both sides by this fraction of itself */
};

static bool has_known_range(struct tensor key)
{
    return key.dtype.id == TYPE_STR || key.dtype.id == TYPE_BOOL;
}

static struct key_range whole_range(struct tensor key)
{
    if (key.dtype.id == TYPE_STR)
        return (struct key_range){0, (uint64_t)texts_code_count(key) - 1};
    return (struct key_range){0, UINT64_MAX >> (64 - order_bits(key))};
}

/* Keys with checks are not sampled, since an error would name the wrong position. */
static bool can_sample(const struct key_request *request)
{
    bool any_unknown = false;
    for (int i = 0; i < request->n_keys; i++) {
        struct tensor key = request->rows.keys[i];
        if (tensor_data(key)->has_checks || (key.valid && key.valid->has_checks))
            return false;
        any_unknown |= !has_known_range(key);
    }
    return any_unknown && tensor_size(request->rows.keys[0]) >= LEAST_ROWS_TO_SAMPLE;
}

/* Rows picked by a hash, which no period in the data can fall in step with. A filter is ignored,
 * since it might leave too few of them. */
static struct key_rows sample_of(struct graph *g, const struct key_request *request)
{
    struct node *picks = node_unary(g, OP_HASH, node_iota(g, &(struct shape){1, {SAMPLED_ROWS}}));
    picks = node_binary_int(g, OP_MUL_HIGH, picks, tensor_size(request->rows.keys[0]));
    picks = node_cast(g, picks, TYPE_I64);
    struct tensor *keys = GRAPH_NEW(g, struct tensor, request->n_keys);
    for (int i = 0; i < request->n_keys; i++)
        keys[i] = TENSOR_MOVE(g, request->rows.keys[i], node_gather, picks);
    return (struct key_rows){keys};
}

/* The buffer that keeps the key's range. NULL for a key that is computed. */
static struct buffer *range_keeper(struct tensor key)
{
    return has_known_range(key) ? NULL : tensor_data(key)->memory.buffer;
}

static struct seen_range range_to_cache(struct tensor key, struct key_range range)
{
    const struct layout *layout = &tensor_data(key)->memory.layout;
    return (struct seen_range){
        layout->offset, layout->strides[0], tensor_size(key), tensor_data(key)->type,
        range.is_whole, range.low,          range.span};
}

static void remember(struct graph *g, const struct key_request *request,
                     const struct key_range *ranges)
{
    for (int i = 0; i < request->n_keys; i++) {
        struct tensor key = request->rows.keys[i];
        struct seen_range seen = range_to_cache(key, ranges[i]);
        if (range_keeper(key) && !g->dry)
            g->runner->remember(g->runner, range_keeper(key), &seen);
    }
}

static bool recall_key(struct graph *g, struct tensor key, struct key_range *range)
{
    if (has_known_range(key)) {
        *range = whole_range(key);
        return true;
    }
    if (!range_keeper(key))
        return false;
    struct seen_range seen = g->runner->recall(g->runner, range_keeper(key));
    struct seen_range wanted = range_to_cache(key, *range);
    if (seen.offset != wanted.offset || seen.stride != wanted.stride ||
        seen.count != wanted.count || seen.type != wanted.type)
        return false;
    *range = (struct key_range){seen.low, seen.span, seen.is_whole};
    return true;
}

static bool recall(struct graph *g, const struct key_request *request, struct key_range *ranges)
{
    for (int i = 0; i < request->n_keys; i++)
        if (!recall_key(g, request->rows.keys[i], &ranges[i]))
            return false;
    return true;
}

static struct key_range estimate_range(struct graph *g, struct tensor key)
{
    struct key_range range = {
        0, MIN(whole_range(key).span, (uint64_t)estimate_part(tensor_size(key)))};
    recall_key(g, key, &range);
    return range;
}

/* Reads all the keys' ends back at once. */
static void measure(struct graph *g, struct key_rows rows, int n_keys, struct key_range *ranges)
{
    struct node_list ends = {0};
    for (int i = 0; i < n_keys; i++) {
        if (has_known_range(rows.keys[i]))
            continue;
        struct node *code = order_code(g, rows.keys[i], false);
        struct node *live = node_both(g, rows.live, rows.keys[i].valid);
        VECTOR_PUSH(g, ends, node_reduce(g, REDUCE_MIN, code, live, 1));
        VECTOR_PUSH(g, ends, node_reduce(g, REDUCE_MAX, code, live, 1));
    }
    union scalar *end = GRAPH_NEW(g, union scalar, ends.count);
    bool is_read = graph_read(g, ends.items, ends.count, end);
    for (int i = 0; i < n_keys; i++) {
        if (has_known_range(rows.keys[i])) {
            ranges[i] = whole_range(rows.keys[i]);
            continue;
        }
        if (!is_read) {
            ranges[i] = estimate_range(g, rows.keys[i]);
            continue;
        }
        bool is_empty = end[0].u > end[1].u;
        ranges[i] =
            is_empty ? (struct key_range){0} : (struct key_range){end[0].u, end[1].u - end[0].u};
        end += 2;
    }
}

/* False if the ranges are too wide to be worth it. A filter may leave a far narrower one. */
static bool widen_to_guess(const struct key_request *request, int64_t most_codes,
                           struct key_range *ranges)
{
    double combinations = 1;
    for (int i = 0; i < request->n_keys; i++) {
        struct tensor key = request->rows.keys[i];
        if (!has_known_range(key) && (!ranges[i].is_whole || request->rows.live)) {
            if (ranges[i].span > WIDEST_GUESS)
                return false;
            uint64_t margin = ranges[i].span / GUESS_MARGIN;
            uint64_t below = MIN(margin, ranges[i].low);
            uint64_t above = MIN(margin, whole_range(key).span - ranges[i].low - ranges[i].span);
            ranges[i] = (struct key_range){ranges[i].low - below, ranges[i].span + below + above};
        }
        combinations *= (double)ranges[i].span + 1 + (key.valid != NULL);
    }
    return combinations <= (double)most_codes;
}

bool key_ranges_find(struct graph *g, const struct key_request *request, int64_t most_codes,
                     struct key_range *ranges)
{
    if (request->may_guess && can_sample(request)) {
        if (!recall(g, request, ranges)) {
            measure(g, sample_of(g, request), request->n_keys, ranges);
            remember(g, request, ranges);
        }
        /* A lone key that is sure to be hashed has no use for its range. */
        if (request->n_keys == 1 && !request->rows.live && ranges[0].span >= (uint64_t)most_codes) {
            ranges[0] = whole_range(request->rows.keys[0]);
            return false;
        }
        if (widen_to_guess(request, most_codes, ranges))
            return true;
    }
    measure(g, request->rows, request->n_keys, ranges);
    if (!request->rows.live) {
        for (int i = 0; i < request->n_keys; i++)
            ranges[i].is_whole = true;
        remember(g, request, ranges);
    }
    return false;
}
