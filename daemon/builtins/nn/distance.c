/* cosine and l2: how near each row is to a query, or to each of a batch of queries. Rows are
 * widened as they are loaded, and one reduction gathers all that a row's results need. */
#include "builtins/nn/distance.h"

#include "builtins/families.h"
#include "builtins/math/matmul.h"
#include "tensor/axes.h"
#include "tensor/filter.h"
#include "tensor/literal.h"
#include "tensor/move.h"
#include "tensor/promote.h"

enum {
    /* A reduction has an accumulator for each query of a block, and goes through every block while
     * a row is in the cache. */
    BLOCK_QUERIES = 8,
    /* With more, arithmetic takes longer than reading, and a matrix product does it faster. */
    MOST_REDUCED_QUERIES = 16,
};

struct node *vector_dots(struct graph *g, struct node *a, struct node *b)
{
    return node_sum_products(g, a, b, 1U << (MAX(a->shape.rank, b->shape.rank) - 1));
}

/* 0 for the zero vector has no slope, so the root is kept away from it. */
struct node *vector_lengths(struct graph *g, struct node *vectors)
{
    struct node *squares = vector_dots(g, vectors, vectors);
    return node_select(g, node_binary_int(g, OP_EQ, squares, 0), node_integer(g, squares->type, 0),
                       node_unary(g, OP_SQRT, squares));
}

/* Rounding can take the quotient just past 1 or -1. */
static struct node *cosines(struct graph *g, struct node *products, struct node *a_lengths,
                            struct node *b_lengths)
{
    struct node *scale = node_binary(g, OP_MUL, a_lengths, b_lengths);
    struct node *quotient = node_binary(g, OP_DIV, products, scale);
    struct node *within = node_binary_int(g, OP_MAX, node_binary_int(g, OP_MIN, quotient, 1), -1);
    if (g->differentiates) /* a bound would take the gradient of a quotient that equals it */
        within = node_select(g, node_binary(g, OP_EQ, within, quotient), quotient, within);
    return node_select(g, node_binary_int(g, OP_EQ, scale, 0), node_integer(g, scale->type, 0),
                       within);
}

struct node *distance_measure(struct graph *g, enum metric metric, struct node *rows,
                              struct node *queries, struct node *query_lengths)
{
    if (metric == METRIC_L2)
        return vector_lengths(g, node_binary(g, OP_SUB, rows, queries));
    struct node *products = vector_dots(g, rows, queries);
    return cosines(g, products, vector_lengths(g, rows), query_lengths);
}

/* Repeats the last query until there are `count`. */
static struct node *padded(struct graph *g, struct node *queries, int64_t count)
{
    int64_t given = queries->shape.dims[0];
    if (count == given)
        return queries;
    struct node *filler =
        node_broadcast(g, node_slice(g, queries, 0, given - 1, 1, 1),
                       &(struct shape){2, {count - given, queries->shape.dims[1]}});
    return node_concatenate(g, (struct node *[]){node_copy(g, queries), filler}, 2, 0);
}

/* [n, d] and [m, d] give [m, n]. Accumulator k serves the queries from k * n_blocks on. */
static struct node *measure_in_blocks(struct graph *g, enum metric metric, struct node *rows,
                                      struct node *queries)
{
    int64_t n = rows->shape.dims[0], d = rows->shape.dims[1], m = queries->shape.dims[0];
    int64_t n_blocks = divide_up(m, BLOCK_QUERIES);
    int n_parts = (int)divide_up(m, n_blocks);
    queries = padded(g, queries, n_parts * n_blocks);
    struct node *query_lengths = vector_lengths(g, queries), *parts[BLOCK_QUERIES];
    rows = node_broadcast(g, node_reshape(g, rows, &(struct shape){3, {n, 1, d}}),
                          &(struct shape){3, {n, n_blocks, d}});
    for (int k = 0; k < n_parts; k++) {
        struct node *part =
            distance_measure(g, metric, rows, node_slice(g, queries, 0, k * n_blocks, n_blocks, 1),
                             node_slice(g, query_lengths, 0, k * n_blocks, n_blocks, 1));
        parts[k] = node_transpose(g, node_reshape(g, part, &(struct shape){2, {n, n_blocks}}));
    }
    return node_slice(g, node_concatenate(g, parts, n_parts, 0), 0, 0, m, 1);
}

/* l2 never takes the product's way, where near neighbours would lose their digits. */
struct node *distance_measure_batch(struct graph *g, enum metric metric, struct node *rows,
                                    struct node *queries)
{
    int64_t n = rows->shape.dims[0], m = queries->shape.dims[0];
    if (m == 0)
        return node_broadcast(g, node_pin(g, node_integer(g, rows->type, 0), rows->device),
                              &(struct shape){2, {0, n}});
    if (metric == METRIC_L2 || m <= MOST_REDUCED_QUERIES)
        return measure_in_blocks(g, metric, rows, queries);
    struct node *query_lengths = vector_lengths(g, queries), *row_lengths = vector_lengths(g, rows);
    return cosines(g, node_matmul(g, queries, node_transpose(g, rows), PRECISION_FULL),
                   query_lengths, node_transpose(g, row_lengths));
}

/* Whether each vector is free of nulls, with a last axis of size 1; NULL if all are. */
static struct node *whole_vectors(struct graph *g, struct node *valid)
{
    return valid ? node_reduce(g, REDUCE_MIN, valid, NULL, 1U << (valid->shape.rank - 1)) : NULL;
}

static void check_operands(struct graph *g, const char *name, struct tensor rows,
                           struct tensor queries)
{
    const struct shape *a = tensor_shape(rows), *b = tensor_shape(queries);
    tensor_require_plain(g, rows, name);
    tensor_require_plain(g, queries, name);
    if (a->rank < 1 || a->rank > 2 || b->rank < 1 || b->rank > 2 ||
        a->dims[a->rank - 1] != b->dims[b->rank - 1])
        graph_fail(g, E_SHAPE,
                   "%s takes rows [n, d] and a query [d] or queries [m, d], not %s and %s", name,
                   shape_text(a).text, shape_text(b).text);
}

/* As a matrix, in the working type. */
static struct tensor as_vectors(struct graph *g, struct tensor x, enum type type)
{
    x.planes[0] = node_cast(g, tensor_data(x), type);
    return tensor_rank(x) == 1 ? tensor_merge_leading(g, x, 0) : x;
}

static void note_distances(struct graph *g, const struct node *scores, struct distances given)
{
    struct distances *note = GRAPH_NEW(g, struct distances, 1);
    *note = given;
    node_set_note(g, scores, NOTE_DISTANCES, (union node_word){.pointer = note});
}

static struct object trace_distance(struct graph *g, const struct builtin_call *call)
{
    const char *name = call->builtin->name;
    enum metric metric = (enum metric)call->builtin->variant;
    struct tensor rows = object_to_tensor(g, call->args[0], name);
    struct tensor queries = object_to_array(g, call->args[1], name);
    bool batched = tensor_rank(queries) == 2, one_row = tensor_rank(rows) == 1;
    if (batched || one_row)
        rows = tensor_settle(g, rows);
    check_operands(g, name, rows, queries);
    enum type type =
        dtype_promote(g, dtype_promote(g, rows.dtype, dtype_of(TYPE_F32)), queries.dtype).id;
    const struct distances given = {metric, tensor_data(rows), tensor_data(queries)};
    rows = as_vectors(g, rows, type);
    queries = as_vectors(g, queries, type);

    struct shape shape = {2, {tensor_shape(queries)->dims[0], tensor_shape(rows)->dims[0]}};
    struct node *scores =
        batched ? distance_measure_batch(g, metric, tensor_data(rows), tensor_data(queries))
                : distance_measure(g, metric, tensor_data(rows), tensor_data(queries),
                                   vector_lengths(g, tensor_data(queries)));
    struct tensor result = tensor_of(node_reshape(g, scores, &shape));
    if (batched && !one_row)
        note_distances(g, tensor_data(result), given);
    struct node *valid =
        node_both(g, rows.valid ? node_transpose(g, whole_vectors(g, rows.valid)) : NULL,
                  whole_vectors(g, queries.valid));
    result.valid = valid ? node_broadcast(g, valid, &shape) : NULL;
    result.keep = rows.keep;
    shape = shape_without_axes(&shape, (batched ? 0U : 1U) | (one_row ? 2U : 0U));
    return object_tensor(TENSOR_MOVE(g, result, node_reshape, &shape));
}

const struct builtin distance_builtins[] = {
    {"cosine", "rows, q", trace_distance, METRIC_COSINE},
    {"l2", "rows, q", trace_distance, METRIC_L2},
    {0},
};
