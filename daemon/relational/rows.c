#include "relational/rows.h"

#include "relational/keys/codes.h"
#include "tensor/filter.h"
#include "tensor/move.h"

struct node *rows_are_used(struct graph *g, struct node *rows, int64_t n_rows)
{
    struct node *places =
        node_select(g, row_exists(g, rows), node_cast(g, rows, TYPE_I64), no_row(g, TYPE_I64));
    struct node *uses = key_codes_sizes(g, &(struct key_codes){MAX(n_rows, 1), places}, NULL);
    return node_slice(g, node_cast(g, uses, TYPE_BOOL), 0, 0, n_rows, 1);
}

/* Where there is no row the gather reads row 0, whose checks must not fail unless it is wanted. */
static struct tensor silence_unused(struct graph *g, struct tensor column, struct node *rows)
{
    int64_t n_rows = tensor_shape(column)->dims[0];
    bool has_checks = false;
    for (int plane = 0; plane < dtype_plane_count(column.dtype); plane++)
        has_checks |= column.planes[plane]->has_checks;
    if (!has_checks || n_rows == 0)
        return column;
    column = tensor_filter(g, column, tensor_of(rows_are_used(g, rows, n_rows)));
    column.keep = NULL;
    return column;
}

struct tensor rows_take(struct graph *g, struct tensor column, struct node *rows, bool may_lack)
{
    struct node *exists = row_exists(g, rows);
    struct node *places =
        node_select(g, exists, node_cast(g, rows, TYPE_I64), node_integer(g, TYPE_I64, 0));
    column.keep = NULL;
    column = tensor_take_rows(g, silence_unused(g, column, rows), places);
    if (may_lack) {
        struct tensor present = column;
        present.keep = exists;
        column.valid = tensor_live(g, present);
    }
    return column;
}

struct node *no_row(struct graph *g, enum type type)
{
    return node_integer(g, type, -1);
}

struct node *rows_numbered(struct graph *g, int64_t n_rows, struct device *device)
{
    struct node *rows = node_iota(g, &(struct shape){1, {n_rows}});
    return node_pin(g, node_cast(g, rows, row_number_type(n_rows)), device);
}

struct node *rows_put_back(struct graph *g, struct node *values, struct node *order)
{
    return node_scatter(g, REDUCE_SET, node_blank(g, values->type, &order->shape), order, values);
}
