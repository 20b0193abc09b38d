/* The columns of a join, and their names. */
#include "relational/join/join.h"

#include <string.h>

#include "ir/dry_run.h"
#include "relational/rows.h"
#include "tensor/axes.h"
#include "tensor/cast.h"
#include "tensor/columns.h"
#include "tensor/filter.h"
#include "tensor/move.h"
#include "tensor/promote.h"

struct tensor join_left_column(struct graph *g, enum join_kind kind, struct join_rows rows,
                               struct tensor column)
{
    if (!rows.left)
        return rows.keep ? tensor_filter(g, tensor_unfiltered(column), tensor_of(rows.keep))
                         : column;
    column = rows_take(g, column, rows.left, kind == JOIN_FULL || kind == JOIN_RIGHT);
    column.keep = rows.keep;
    return column;
}

struct tensor join_right_column(struct graph *g, enum join_kind kind, struct join_rows rows,
                                struct tensor column)
{
    column = rows_take(g, column, rows.right, kind != JOIN_INNER && kind != JOIN_RIGHT);
    column.keep = rows.keep;
    return column;
}

/* Whether a right column is a key of the same name as its left one: the two make one column. */
static bool is_shared_key(const struct join *join, const char *name)
{
    int key = table_find_column(join->right_keys, name);
    return key >= 0 && strcmp(join->left_keys.names[key], name) == 0;
}

static bool has_negative(struct graph *g, struct tensor key)
{
    struct node *negative = node_binary_int(g, OP_LT, tensor_data(key), 0);
    struct node *any = node_reduce(g, REDUCE_MAX, negative, tensor_live(g, key), all_axes(1));
    union scalar answer = {.u = false};
    graph_read(g, &any, 1, &answer);
    graph_steer(g);
    return answer.u;
}

/* The common type, except that integers stay integers: u64 with a signed type has only f64. */
static struct dtype shared_key_dtype(struct graph *g, struct tensor left, struct tensor right)
{
    struct dtype common = dtype_promote(g, left.dtype, right.dtype);
    if (!type_is_float(common.id) || type_is_float(left.dtype.id) || type_is_float(right.dtype.id))
        return common;
    struct tensor with_sign = type_is_signed(left.dtype.id) ? left : right;
    return dtype_of(has_negative(g, with_sign) ? TYPE_I64 : TYPE_U64);
}

/* `key` as `dtype`; an error where that would change it. */
static struct tensor exact_key(struct graph *g, struct tensor key, struct dtype dtype,
                               const char *message)
{
    struct tensor exact = tensor_cast_or_null(g, key, dtype);
    if (exact.valid == key.valid)
        return exact;
    struct node *lost = node_both(g, key.valid, node_unary(g, OP_NOT, exact.valid));
    return tensor_with_data(exact, node_check(g, tensor_data(exact), lost, E_VALUE, message),
                            key.valid);
}

/* A shared key of a full join: the right's value in the rows that have no left. */
static struct tensor either_key(struct graph *g, struct join_rows rows, const char *name,
                                struct tensor left, struct tensor right)
{
    struct tensor pair[] = {left, right};
    if (types_meet_as_integers(left.dtype.id, right.dtype.id)) {
        struct dtype dtype = shared_key_dtype(g, left, right);
        const char *message = graph_printf(
            g,
            "the key \"%s\" is %s on the left and %s on the right, and %s cannot hold its value; "
            "rename one of the two and use left_on= and right_on=, which keeps both",
            name, type_name(left.dtype.id), type_name(right.dtype.id), type_name(dtype.id));
        for (int side = 0; side < 2; side++)
            if (!type_is_float(pair[side].dtype.id))
                pair[side] = exact_key(g, pair[side], dtype, message);
    }
    tensors_unify(g, (struct object[]){object_tensor(pair[0]), object_tensor(pair[1])}, 2, pair,
                  "join");
    return tensor_select(g, row_exists(g, rows.left), pair[0], pair[1]);
}

static const char *free_name(struct graph *g, const struct join *join, const char *name,
                             const char *suffix)
{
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
            *key = either_key(g, rows, name, *key, column);
        } else if (join->kind == JOIN_RIGHT) {
            columns[table_find_column(join->left, name)] = column;
        }
    }
    return (struct table){count, names, columns};
}
