/* An exact search by filter and refine.
 *
 * A matrix product screens the rows. It gives each row a rough score that rises with nearness, q.r
 * / |r| for cosine and q.r - |r|^2 / 2 for l2, and keeps only the best of each chunk of rows. The
 * rows of a query's best chunks are its candidates, and are measured exactly. Its answer is proven
 * if no row of another chunk can be as near as the last one, whatever the rounding of rough scores.
 * The queries that are not proven, as where many rows tie, are measured against every row. */
#include "builtins/nn/search.h"

#include <float.h>
#include <math.h>

#include "builtins/nn/distance.h"
#include "ir/strided.h"
#include "relational/order.h"
#include "relational/top_k.h"
#include "tensor/move.h"

enum {
    /* With fewer, holding the scores is as quick. */
    LEAST_QUERIES = 17,
    LEAST_SCORES = 1 << 20,
    LEAST_CHUNKS_FOR_EACH_CHOSEN = 16,
    /* Beyond k. Each makes it less likely that the last one is too near to prove anything. */
    SPARE_CHUNKS = 4,
    SPARE_CHUNKS_IF_ROUNDED = 16,
};

enum {
    VALUE_COLUMN,
    INDEX_COLUMN,
};

struct search {
    struct graph *g;
    enum metric metric;
    int64_t m, n, d, k;
    struct node *rows, *queries, *query_lengths; /* in f32 */
    struct node *wanted;                         /* a bool for each row; NULL for all */
    struct node *rough_rows, *rough_queries;     /* in the type of the product */
};

static struct node *real(const struct search *s, double value)
{
    return node_real(s->g, TYPE_F32, value);
}

static struct node *times(const struct search *s, struct node *x, double factor)
{
    return node_binary(s->g, OP_MUL, x, real(s, factor));
}

/* What turns a row's products into rough scores. NaN leaves the row out. */
static struct node *terms_of(const struct search *s)
{
    struct graph *g = s->g;
    struct node *squares =
        node_reshape(g, vector_dots(g, s->rows, s->rows), &(struct shape){1, {s->n}});
    struct node *terms =
        s->metric == METRIC_L2
            ? times(s, squares, -0.5)
            : node_select(g, node_binary_int(g, OP_EQ, squares, 0), real(s, 0),
                          node_binary(g, OP_DIV, real(s, 1), node_unary(g, OP_SQRT, squares)));
    return s->wanted ? node_select(g, s->wanted, terms, real(s, NAN)) : terms;
}

/* [m, chunks]. */
static struct node *screen(const struct search *s)
{
    struct graph *g = s->g;
    const struct shape space = {3, {s->m, s->n, s->d}};
    struct node *queries = node_reshape(g, s->rough_queries, &(struct shape){3, {s->m, 1, s->d}});
    const struct step_spec spec = {
        .kind = STEP_SCREEN,
        .params.screen.adds = s->metric == METRIC_L2,
        .space = space,
        .n_fused_inputs = 2,
        .fused_inputs = (struct node *[]){node_broadcast(g, queries, &space),
                                          node_broadcast(g, s->rough_rows, &space)},
        .n_inputs = 1,
        .inputs = (struct node *[]){terms_of(s)},
        .n_outputs = 1,
        .outputs = &(struct step_output){TYPE_F32, {2, {s->m, divide_up(s->n, SCREEN_CHUNK)}}},
    };
    return node_step(g, &spec)[0];
}

/* Each of the i64 `starts` as a run of `length` positions from `length` times it, on a new axis. */
static struct node *runs_from(struct graph *g, struct node *starts, int64_t length)
{
    struct shape shape = starts->shape;
    shape.dims[shape.rank++] = 1;
    starts = node_reshape(g, node_binary_int(g, OP_MUL, starts, length), &shape);
    return node_binary(g, OP_ADD, starts, node_iota(g, &(struct shape){1, {length}}));
}

/* The rows of each chunk, in rising order so that ties go to the first. Some are out of range. */
static struct node *candidates_of(const struct search *s, struct node *chunks)
{
    struct node *rising = tensor_data(order_sort(s->g, tensor_of(chunks), false));
    return runs_from(s->g, rising, SCREEN_CHUNK);
}

static void best_of_candidates(const struct search *s, struct node *candidates, struct tensor *best)
{
    struct graph *g = s->g;
    struct node *rows =
        node_binary_int(g, OP_MIN, node_binary_int(g, OP_MAX, candidates, 0), s->n - 1);
    struct node *vectors = node_gather(g, s->rows, runs_from(g, rows, s->d));
    struct node *scores = distance_measure(
        g, s->metric, vectors, node_reshape(g, s->queries, &(struct shape){4, {s->m, 1, 1, s->d}}),
        node_reshape(g, s->query_lengths, &(struct shape){4, {s->m, 1, 1, 1}}));
    struct node *counts = node_both(g, node_binary(g, OP_EQ, rows, candidates),
                                    s->wanted ? node_gather(g, s->wanted, rows) : NULL);
    scores = node_select(g, counts, node_reshape(g, scores, &rows->shape), real(s, NAN));
    const struct shape flat = {2, {s->m, rows->count / s->m}};
    const struct table top =
        top_k(g, tensor_of(node_reshape(g, scores, &flat)), s->k, s->metric == METRIC_COSINE);
    struct node *places = node_binary_int(g, OP_MAX, tensor_data(top.columns[INDEX_COLUMN]), 0);
    best[VALUE_COLUMN] = top.columns[VALUE_COLUMN];
    best[INDEX_COLUMN] = tensor_with_data(top.columns[INDEX_COLUMN],
                                          node_take_along(g, node_reshape(g, rows, &flat), places),
                                          top.columns[INDEX_COLUMN].valid);
}

/* The least rough score that a row as near as `last` can have. `slack` bounds the relative error of
 * the sums in both measures, though tensor cores truncate theirs. For l2, such a row is no longer
 * than `reach`. */
static struct node *least_rough_score(const struct search *s, struct node *last)
{
    struct graph *g = s->g;
    const double slack = 2 * FLT_EPSILON * (double)(s->d + 8);
    struct node *length = s->query_lengths, *rough = node_cast(g, s->rough_queries, TYPE_F32);
    struct node *rounding = vector_lengths(g, node_binary(g, OP_SUB, s->queries, rough));
    if (s->metric == METRIC_COSINE) {
        struct node *least = node_binary(g, OP_SUB, last, real(s, slack));
        return node_binary(g, OP_SUB, node_binary(g, OP_MUL, least, length), rounding);
    }
    struct node *reach = node_binary(g, OP_ADD, length, last);
    struct node *error = node_binary(g, OP_ADD, rounding, times(s, reach, slack));
    struct node *least =
        node_binary(g, OP_SUB, times(s, node_binary(g, OP_SUB, length, last), 0.5), error);
    return node_binary(g, OP_SUB, node_binary(g, OP_MUL, least, reach),
                       real(s, FLT_MIN * (double)s->d));
}

static struct tensor last_column(struct graph *g, struct tensor x)
{
    return TENSOR_MOVE(g, x, node_slice, 1, tensor_shape(x)->dims[1] - 1, 1, 1);
}

/* A bool for each query. No chunk was left out if there were too few to choose from. */
static struct node *are_proven(const struct search *s, struct tensor maxima, struct tensor values)
{
    struct graph *g = s->g;
    const struct tensor rest = last_column(g, maxima), last = last_column(g, values);
    struct node *bound = node_select(g, rest.valid, tensor_data(rest), real(s, -INFINITY));
    struct node *is_below = node_binary(g, OP_LT, bound, least_rough_score(s, tensor_data(last)));
    return node_reshape(g, node_both(g, last.valid, is_below), &(struct shape){1, {s->m}});
}

static struct node *set_at(struct graph *g, struct node *base, struct node *values,
                           struct node *positions)
{
    return node_scatter(g, REDUCE_SET, base, positions, values);
}

static void measure_unproven(const struct search *s, struct node *unproven, int64_t count,
                             struct tensor *best)
{
    struct graph *g = s->g;
    struct node *which = node_compact(g, unproven, node_iota(g, &unproven->shape), count);
    struct node *queries = node_copy(g, node_gather(g, s->queries, runs_from(g, which, s->d)));
    graph_realize(g, &queries, 1);
    struct tensor scores = tensor_of(distance_measure_batch(g, s->metric, s->rows, queries));
    scores.valid = s->wanted ? node_broadcast(g, s->wanted, tensor_shape(scores)) : NULL;
    const struct table top = top_k(g, scores, s->k, s->metric == METRIC_COSINE);
    struct node *positions = runs_from(g, which, s->k);
    for (int i = VALUE_COLUMN; i <= INDEX_COLUMN; i++)
        best[i] = TENSOR_WRITE(g, best[i], top.columns[i], set_at, positions);
}

static struct table run_search(const struct search *s, int64_t n_chosen)
{
    struct graph *g = s->g;
    struct table table = top_k(g, tensor_of(screen(s)), n_chosen, true);
    struct tensor *best = GRAPH_NEW(g, struct tensor, table.n_columns);
    best_of_candidates(s, candidates_of(s, tensor_data(table.columns[INDEX_COLUMN])), best);
    struct node *unproven =
        node_unary(g, OP_NOT, are_proven(s, table.columns[VALUE_COLUMN], best[VALUE_COLUMN]));
    struct node *total = node_reduce(g, REDUCE_SUM, node_cast(g, unproven, TYPE_I64), NULL, 1);
    struct node *kept[] = {total, unproven, tensor_data(best[VALUE_COLUMN]),
                           tensor_data(best[INDEX_COLUMN]), best[VALUE_COLUMN].valid};
    graph_realize(g, kept, ARRAY_LEN(kept));
    union scalar count = {0};
    graph_read(g, &total, 1, &count);
    if (count.i > 0)
        measure_unproven(s, unproven, count.i, best);
    table.columns = best;
    return table;
}

/* False if the queries do not all want the same rows. */
static bool find_wanted(struct search *s, struct node *valid)
{
    if (valid && strided_varying_axes(strided_of(valid)) & 1)
        return false;
    if (valid)
        s->wanted =
            node_reshape(s->g, node_slice(s->g, valid, 0, 0, 1, 1), &(struct shape){1, {s->n}});
    return true;
}

bool search_top_k(struct graph *g, struct tensor scores, int64_t k, bool largest,
                  struct table *best)
{
    const struct node *node = scores.planes[0];
    const union node_word *note = node_note(node, NOTE_DISTANCES);
    if (!note || node->memory.buffer || node->type != TYPE_F32 || g->differentiates)
        return false;
    const struct distances *given = note->pointer;
    struct search s = {
        g, given->metric, node->shape.dims[0], node->shape.dims[1], given->rows->shape.dims[1], k};
    const enum type type = given->rows->type;
    const enum type rough = type == TYPE_F16 || type == TYPE_BF16 ? type : TYPE_F32;
    const bool is_rounded = rough != TYPE_F32 && rough != given->queries->type;
    const int64_t n_chosen =
        MIN(k, SELECT_MAX_COUNT) + (is_rounded ? SPARE_CHUNKS_IF_ROUNDED : SPARE_CHUNKS);
    if (largest != (s.metric == METRIC_COSINE) || k == 0 || n_chosen > SELECT_MAX_COUNT ||
        s.m < LEAST_QUERIES || node->count < LEAST_SCORES || s.d == 0 ||
        s.d > MAX_ELEMENTS / node->count ||
        s.n / SCREEN_CHUNK < LEAST_CHUNKS_FOR_EACH_CHOSEN * n_chosen ||
        !find_wanted(&s, scores.valid))
        return false;
    s.rows = node_cast(g, given->rows, TYPE_F32);
    s.queries = node_cast(g, given->queries, TYPE_F32);
    s.query_lengths = vector_lengths(g, s.queries);
    s.rough_rows = node_cast(g, given->rows, rough);
    s.rough_queries = node_cast(g, given->queries, rough);
    *best = run_search(&s, n_chosen);
    return true;
}
