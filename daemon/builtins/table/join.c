/* join's arguments and its result's columns. Each column is a gather that waits to be used, and a
 * pending filter on either table is never applied. */
#include <string.h>

#include "builtins/families.h"
#include "builtins/math/operands.h"
#include "relational/join_rows.h"
#include "tensor/cast.h"
#include "tensor/columns.h"
#include "tensor/convert.h"
#include "tensor/filter.h"
#include "tensor/move.h"
#include "tensor/promote.h"

enum {
    ARG_LEFT,
    ARG_RIGHT,
    ARG_ON,
    ARG_LEFT_ON,
    ARG_RIGHT_ON,
    ARG_HOW,
    ARG_SUFFIX
};

struct join {
    enum join_kind kind;
    struct table left, right;
    struct table left_keys, right_keys;
    const char *suffix;
    struct join_rows rows;
};

static struct table read_table(struct graph *g, struct object object, const char *what)
{
    if (object.kind != OBJECT_TABLE)
        graph_fail(g, E_TYPE, "%s must be a table, not %s", what, object_describe(g, object));
    return object.table;
}

static enum join_kind read_kind(struct graph *g, struct object how)
{
    static const char *const names[] = {[JOIN_INNER] = "inner",
                                        [JOIN_LEFT] = "left",
                                        [JOIN_FULL] = "full",
                                        [JOIN_SEMI] = "semi",
                                        [JOIN_ANTI] = "anti"};
    const char *name = object_to_string(g, how, "inner", "join's how");
    for (size_t i = 0; i < ARRAY_LEN(names); i++)
        if (strcmp(names[i], name) == 0)
            return (enum join_kind)i;
    graph_fail(g, E_VALUE,
               "join's how is \"inner\", \"left\", \"full\", \"semi\" or \"anti\", not \"%s\"",
               name);
}

static void read_keys(struct graph *g, const struct object *args, struct join *join)
{
    bool has_on = object_is_given(args[ARG_ON]);
    if (object_is_given(args[ARG_LEFT_ON]) == has_on ||
        object_is_given(args[ARG_RIGHT_ON]) == has_on)
        graph_fail(g, E_INVALID, "join needs either on=, or both left_on= and right_on=");
    struct list left = object_to_items(g, &args[has_on ? ARG_ON : ARG_LEFT_ON]);
    struct list right = object_to_items(g, &args[has_on ? ARG_ON : ARG_RIGHT_ON]);
    if (left.count == 0)
        graph_fail(g, E_INVALID, "join needs at least one key");
    if (left.count != right.count)
        graph_fail(g, E_INVALID, "join has %d keys on the left and %d on the right", left.count,
                   right.count);
    join->left_keys = table_select(g, join->left, left);
    join->right_keys = table_select(g, join->right, right);
}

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
    struct object objects[] = {object_tensor(left), object_tensor(right)};
    if (left.dtype.id == right.dtype.id || !type_is_integer(left.dtype.id) ||
        !type_is_integer(right.dtype.id)) {
        tensors_unify(g, objects, 2, pair, "join");
        return;
    }
    pair[0] = tensor_cast(g, left, right.dtype, false);
    pair[1] = right;
    objects[1] = object_tensor(pair[0]);
    pair[0].valid =
        node_both(g, left.valid, tensor_data(objects_compare(g, OP_EQ, objects, "join").tensor));
}

static struct join_rows find_rows(struct graph *g, const struct join *join)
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

/* Row 0 stands in for no row, and its checks must not fire unless it is really used. */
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

static struct tensor left_column(struct graph *g, const struct join *join, struct tensor column)
{
    if (join->rows.left)
        return take_rows(g, column, join->rows.left, join->kind == JOIN_FULL);
    if (!join->rows.keep)
        return column;
    return tensor_filter(g, unfiltered(column), tensor_of(join->rows.keep));
}

static struct tensor right_column(struct graph *g, const struct join *join, struct tensor column)
{
    column = take_rows(g, column, join->rows.right, join->kind != JOIN_INNER);
    column.keep = join->rows.keep;
    return column;
}

/* Whether a right column is a key of the same name as its left one: the two make one column. */
static bool is_shared_key(const struct join *join, const char *name)
{
    int key = table_find_column(join->right_keys, name);
    return key >= 0 && strcmp(join->left_keys.names[key], name) == 0;
}

/* A shared key of a full join: the right's value in the rows that have no left. */
static struct tensor either_key(struct graph *g, const struct join *join, struct tensor left,
                                struct tensor right)
{
    struct tensor pair[2];
    tensors_unify(g, (struct object[]){object_tensor(left), object_tensor(right)}, 2, pair, "join");
    struct node *has_left = row_exists(g, join->rows.left);
    return tensor_select(g, has_left, pair[0], pair[1]);
}

static const char *free_name(struct graph *g, const struct join *join, const char *name)
{
    graph_share_time(g); /* this is asked of every column */
    if (table_find_column(join->left, name) < 0)
        return name;
    const char *other = graph_printf(g, "%s%s", name, join->suffix);
    if (table_find_column(join->left, other) >= 0 || table_find_column(join->right, other) >= 0)
        graph_fail(g, E_INVALID,
                   "both tables have a column \"%s\", and \"%s\" is taken; give another suffix=",
                   name, other);
    return other;
}

static struct table joined_table(struct graph *g, const struct join *join)
{
    int count = join->left.n_columns, most = count + join->right.n_columns;
    const char **names = GRAPH_NEW(g, const char *, most);
    struct tensor *columns = GRAPH_NEW(g, struct tensor, most);
    for (int i = 0; i < count; i++) {
        names[i] = join->left.names[i];
        columns[i] = left_column(g, join, join->left.columns[i]);
    }
    for (int i = 0; join->rows.right && i < join->right.n_columns; i++) {
        const char *name = join->right.names[i];
        struct tensor column = right_column(g, join, join->right.columns[i]);
        if (!is_shared_key(join, name)) {
            names[count] = free_name(g, join, name);
            columns[count++] = column;
        } else if (join->kind == JOIN_FULL) {
            struct tensor *key = &columns[table_find_column(join->left, name)];
            *key = either_key(g, join, *key, column);
        }
    }
    return (struct table){count, names, columns};
}

static struct object trace_join(struct graph *g, const struct builtin_call *call)
{
    const struct object *args = call->args;
    struct join join = {.left = read_table(g, args[ARG_LEFT], "join's left")};
    join.right = read_table(g, args[ARG_RIGHT], "join's right");
    join.kind = read_kind(g, args[ARG_HOW]);
    join.suffix = object_to_string(g, args[ARG_SUFFIX], "_right", "join's suffix");
    read_keys(g, args, &join);
    join.rows = find_rows(g, &join);
    return object_table(joined_table(g, &join));
}

const struct builtin join_builtins[] = {
    {"join", "left, right, on=, left_on=, right_on=, how=, suffix=", trace_join},
    {0},
};
