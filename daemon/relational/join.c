#include "relational/join.h"

#include <string.h>

#include "tensor/cast.h"
#include "tensor/columns.h"
#include "tensor/compare.h"
#include "tensor/filter.h"
#include "tensor/move.h"
#include "tensor/promote.h"

static struct tensor unfiltered(struct tensor tensor)
{
    tensor.keep = NULL;
    return tensor;
}

static bool are_comparable(enum type a, enum type b)
{
    return a == b || (type_is_plain(a) && type_is_plain(b)) || (type_is_time(a) && type_is_time(b));
}

/* Gives two keys one type. Integers take the right's, since i64 and u64 have none in common that is
 * exact; a left value that does not survive this is made null, and so matches nothing. */
static void unify_key(struct graph *g, const struct join *join, int key, struct tensor pair[2])
{
    struct tensor left = unfiltered(join->left_keys.columns[key]);
    struct tensor right = unfiltered(join->right_keys.columns[key]);
    if (tensor_rank(left) != 1 || tensor_rank(right) != 1 ||
        !are_comparable(left.dtype.id, right.dtype.id))
        graph_fail(g, left.dtype.id == right.dtype.id ? E_SHAPE : E_TYPE,
                   "cannot join on \"%s\", which is %s, and \"%s\", which is %s",
                   join->left_keys.names[key], object_describe(g, object_tensor(left)),
                   join->right_keys.names[key], object_describe(g, object_tensor(right)));
    if (left.dtype.id == right.dtype.id || !type_is_integer(left.dtype.id) ||
        !type_is_integer(right.dtype.id)) {
        tensors_unify(g, (struct object[]){object_tensor(left), object_tensor(right)}, 2, pair,
                      "join");
        return;
    }
    pair[0] = tensor_cast(g, left, right.dtype, false);
    pair[1] = right;
    pair[0].valid =
        node_both(g, left.valid, tensor_data(tensors_compare(g, OP_EQ, left, pair[0], "join")));
}

struct join_rows join_pair_rows(struct graph *g, const struct join *join)
{
    int n_keys = join->left_keys.n_columns;
    struct tensor *keys[] = {GRAPH_NEW(g, struct tensor, n_keys),
                             GRAPH_NEW(g, struct tensor, n_keys)};
    struct node *keeps[] = {join->left.columns[0].keep, join->right.columns[0].keep};
    struct join_side sides[] = {{{keys[0], keeps[0]}, keeps[0]}, {{keys[1], keeps[1]}, keeps[1]}};
    for (int key = 0; key < n_keys; key++) {
        struct tensor pair[2];
        unify_key(g, join, key, pair);
        for (int side = 0; side < 2; side++) {
            sides[side].rows.live = node_both(g, sides[side].rows.live, pair[side].valid);
            keys[side][key] = tensor_with_valid(pair[side], NULL);
        }
    }
    return join_rows_find(g, join->kind, n_keys, sides[0], sides[1]);
}

/* Where the result has no row of this table it reads row 0, whose checks must not fail unless some
 * pair really has that row. */
static struct tensor silence_unused(struct graph *g, struct tensor column, struct node *rows)
{
    int64_t n_rows = tensor_shape(column)->dims[0];
    bool has_checks = false;
    for (int plane = 0; plane < dtype_plane_count(column.dtype); plane++)
        has_checks |= column.planes[plane]->has_checks;
    if (!has_checks || n_rows == 0)
        return column;
    struct node *places = node_select(g, row_exists(g, rows), node_cast(g, rows, TYPE_I64),
                                      node_integer(g, TYPE_I64, -1));
    struct node *uses = key_codes_sizes(g, &(struct key_codes){n_rows, places}, NULL);
    return unfiltered(tensor_filter(g, column, tensor_of(node_cast(g, uses, TYPE_BOOL))));
}

/* With `may_lack`, the result is null where there is no row. */
static struct tensor take_rows(struct graph *g, struct tensor column, struct node *rows,
                               bool may_lack)
{
    struct node *exists = row_exists(g, rows);
    struct node *places =
        node_select(g, exists, node_cast(g, rows, TYPE_I64), node_integer(g, TYPE_I64, 0));
    column = tensor_take_rows(g, silence_unused(g, unfiltered(column), rows), places);
    if (may_lack) {
        struct tensor present = column;
        present.keep = exists;
        column.valid = tensor_live(g, present);
    }
    return column;
}

struct tensor join_left_column(struct graph *g, enum join_kind kind, struct join_rows rows,
                               struct tensor column)
{
    if (rows.left)
        return take_rows(g, column, rows.left, kind == JOIN_FULL);
    if (!rows.keep)
        return column;
    return tensor_filter(g, unfiltered(column), tensor_of(rows.keep));
}

struct tensor join_right_column(struct graph *g, enum join_kind kind, struct join_rows rows,
                                struct tensor column)
{
    column = take_rows(g, column, rows.right, kind != JOIN_INNER);
    column.keep = rows.keep;
    return column;
}

/* Whether a right column is a key of the same name as its left one: the two make one column. */
static bool is_shared_key(const struct join *join, const char *name)
{
    int key = table_find_column(join->right_keys, name);
    return key >= 0 && strcmp(join->left_keys.names[key], name) == 0;
}

/* A shared key of a full join: the right's value in the rows that have no left. */
static struct tensor either_key(struct graph *g, struct join_rows rows, struct tensor left,
                                struct tensor right)
{
    struct tensor pair[2];
    tensors_unify(g, (struct object[]){object_tensor(left), object_tensor(right)}, 2, pair, "join");
    struct node *has_left = row_exists(g, rows.left);
    return tensor_select(g, has_left, pair[0], pair[1]);
}

static const char *free_name(struct graph *g, const struct join *join, const char *name,
                             const char *suffix)
{
    graph_share_time(g); /* this is called for every column, and searches the others */
    if (table_find_column(join->left, name) < 0)
        return name;
    const char *other = graph_printf(g, "%s%s", name, suffix);
    if (table_find_column(join->left, other) >= 0 || table_find_column(join->right, other) >= 0)
        graph_fail(g, E_INVALID,
                   "both tables have a column \"%s\", and \"%s\" is taken; give another suffix=",
                   name, other);
    return other;
}

struct table join_tables(struct graph *g, const struct join *join, const char *suffix)
{
    struct join_rows rows = join_pair_rows(g, join);
    int count = join->left.n_columns, most = count + join->right.n_columns;
    const char **names = GRAPH_NEW(g, const char *, most);
    struct tensor *columns = GRAPH_NEW(g, struct tensor, most);
    for (int i = 0; i < count; i++) {
        names[i] = join->left.names[i];
        columns[i] = join_left_column(g, join->kind, rows, join->left.columns[i]);
    }
    for (int i = 0; rows.right && i < join->right.n_columns; i++) {
        const char *name = join->right.names[i];
        struct tensor column = join_right_column(g, join->kind, rows, join->right.columns[i]);
        if (!is_shared_key(join, name)) {
            names[count] = free_name(g, join, name, suffix);
            columns[count++] = column;
        } else if (join->kind == JOIN_FULL) {
            struct tensor *key = &columns[table_find_column(join->left, name)];
            *key = either_key(g, rows, *key, column);
        }
    }
    return (struct table){count, names, columns};
}
