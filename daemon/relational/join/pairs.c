/* Which rows of a join pair up: its keys are given one type, and the kind of join picks a method.
 */
#include "relational/join/join.h"

#include "relational/group.h"
#include "relational/join/condition.h"
#include "relational/rows.h"
#include "tensor/cast.h"
#include "tensor/columns.h"
#include "tensor/filter.h"
#include "tensor/move.h"
#include "tensor/promote.h"
#include "tensor/texts.h"

static bool is_nearest_key(const struct join *join, int key)
{
    return join->kind == JOIN_ASOF && key == join->left_keys.n_columns - 1;
}

/* Gives two keys one type. Where either is an integer it is the right's, since their common type
 * may round; a left value that does not survive this is made null, and so matches nothing. */
static void unify_key(struct graph *g, const struct join *join, int key, struct tensor pair[2])
{
    struct tensor left = tensor_unfiltered(join->left_keys.columns[key]);
    struct tensor right = tensor_unfiltered(join->right_keys.columns[key]);
    if (tensor_rank(left) != 1 || tensor_rank(right) != 1 ||
        !dtypes_have_common_type(left.dtype, right.dtype))
        graph_fail(g, left.dtype.id == right.dtype.id ? E_SHAPE : E_TYPE,
                   "cannot join on \"%s\", which is %s, and \"%s\", which is %s",
                   join->left_keys.names[key], object_describe(g, object_tensor(left)),
                   join->right_keys.names[key], object_describe(g, object_tensor(right)));
    if (left.dtype.id == TYPE_STR && !is_nearest_key(join, key)) {
        pair[0] = left;
        pair[1] = right;
        texts_match(g, pair);
        return;
    }
    if (is_nearest_key(join, key) || !types_meet_as_integers(left.dtype.id, right.dtype.id)) {
        tensors_unify(g, (struct object[]){object_tensor(left), object_tensor(right)}, 2, pair,
                      "join");
        return;
    }
    pair[0] = tensor_cast_or_null(g, left, right.dtype);
    pair[1] = right;
}

/* The keys of both sides, as join/rows.h takes them. */
struct join_sides {
    int n_keys;
    struct tensor *keys[2];
    struct join_side sides[2];
};

static void add_key(struct graph *g, struct join_sides *both, const struct tensor pair[2])
{
    for (int side = 0; side < 2; side++) {
        both->sides[side].rows.live = node_both(g, both->sides[side].rows.live, pair[side].valid);
        both->keys[side][both->n_keys] = tensor_with_valid(pair[side], NULL);
    }
    both->n_keys++;
}

/* A key whose nulls match is two: whether it is null, and its value or else zero. `given` is the
 * left one as it was before unify_key, whose new nulls must go on matching nothing. */
static void add_nullable_key(struct graph *g, struct join_sides *both, struct tensor pair[2],
                             struct tensor given)
{
    struct tensor flags[] = {tensor_of(tensor_mask(g, given)), tensor_of(tensor_mask(g, pair[1]))};
    if (pair[0].valid != given.valid)
        flags[0].valid = node_binary(g, OP_EQ, tensor_data(flags[0]), tensor_mask(g, pair[0]));
    add_key(g, both, flags);
    for (int side = 0; side < 2; side++) {
        struct tensor *key = &pair[side];
        for (int plane = 0; key->valid && plane < dtype_plane_count(key->dtype); plane++)
            key->planes[plane] = node_select(g, key->valid, key->planes[plane],
                                             node_integer(g, key->planes[plane]->type, 0));
        key->valid = NULL;
    }
    add_key(g, both, pair);
}

static struct join_sides read_sides(struct graph *g, const struct join *join)
{
    struct join_sides both = {0};
    for (int side = 0; side < 2; side++) {
        struct tensor column = (side ? join->right : join->left).columns[0];
        both.keys[side] = GRAPH_NEW(g, struct tensor, 2 * join->left_keys.n_columns);
        both.sides[side] = (struct join_side){{both.keys[side], column.keep},
                                              column.keep,
                                              tensor_shape(column)->dims[0],
                                              tensor_device(column)};
    }
    for (int key = 0; key < join->left_keys.n_columns; key++) {
        struct tensor pair[2], given = join->left_keys.columns[key];
        unify_key(g, join, key, pair);
        if (join->nulls_equal && join->nulls_equal[key] && given.valid && pair[1].valid &&
            !is_nearest_key(join, key))
            add_nullable_key(g, &both, pair, given);
        else
            add_key(g, &both, pair);
    }
    return both;
}

/* `table` at `rows` (NULL for its own), under the filter `keep`. */
static struct table side_of_pairs(struct graph *g, struct table table, struct node *rows,
                                  struct node *keep)
{
    struct tensor *columns = table_edit(g, &table);
    for (int i = 0; i < table.n_columns; i++) {
        columns[i] = rows ? rows_take(g, columns[i], rows, false) : tensor_unfiltered(columns[i]);
        if (keep)
            columns[i] = tensor_filter(g, columns[i], tensor_of(keep));
    }
    return table;
}

/* Which of the candidates of a join of `kind` are matches. */
static struct node *test_candidates(struct graph *g, const struct join *join, enum join_kind kind,
                                    struct join_rows rows)
{
    struct tensor pairs = tensor_of(rows.right);
    pairs.keep = node_both(g, rows.keep, kind == JOIN_INNER ? NULL : row_exists(g, rows.right));
    if (!join->condition)
        return pairs.keep ? pairs.keep : tensor_mask(g, pairs);
    bool swaps = join->kind == JOIN_RIGHT;
    struct tensor result = join->condition->test(
        g, join->condition,
        side_of_pairs(g, join->left, swaps ? rows.right : rows.left, pairs.keep),
        side_of_pairs(g, join->right, swaps ? rows.left : rows.right, pairs.keep));
    if (result.dtype.id != TYPE_BOOL || tensor_rank(result) > 1)
        graph_fail(g, E_TYPE, "join's condition must give a bool for each pair of rows, not %s",
                   object_describe(g, object_tensor(result)));
    result = group_fit_values(g, pairs, result, "the condition");
    struct node *passes = node_both(g, pairs.keep, node_both(g, tensor_data(result), result.valid));
    return node_pin(g, passes, rows.right->device);
}

/* `kind` is not a right join. */
static struct join_rows pair_sides(struct graph *g, const struct join *join, enum join_kind kind,
                                   int n_keys, struct join_side left, struct join_side right)
{
    enum join_kind first = join->condition || n_keys == 0 ? join_candidate_kind(kind) : kind;
    struct join_rows rows = kind == JOIN_ASOF ? join_rows_asof(g, join->asof, n_keys, left, right)
                            : n_keys == 0     ? join_rows_cross(g, first, left, right)
                                              : join_rows_find(g, first, n_keys, left, right);
    if (!join->condition && first == kind)
        return rows;
    return join_rows_restrict(g, kind, rows, test_candidates(g, join, first, rows), left, right);
}

struct join_rows join_pair_rows(struct graph *g, const struct join *join)
{
    struct join_sides both = read_sides(g, join);
    struct join_side left = both.sides[0], right = both.sides[1];
    if (join->kind != JOIN_RIGHT)
        return pair_sides(g, join, join->kind, both.n_keys, left, right);
    struct join_rows swapped = pair_sides(g, join, JOIN_LEFT, both.n_keys, right, left);
    return (struct join_rows){
        swapped.right, swapped.left ? swapped.left : rows_numbered(g, right.n_rows, right.device),
        swapped.keep};
}
