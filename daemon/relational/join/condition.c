#include "relational/join/condition.h"

#include "relational/distinct.h"
#include "relational/rows.h"
#include "tensor/filter.h"

enum join_kind join_candidate_kind(enum join_kind kind)
{
    if (kind == JOIN_FULL)
        return JOIN_LEFT;
    return kind == JOIN_SEMI || kind == JOIN_ANTI ? JOIN_INNER : kind;
}

static struct node *rows_where(struct graph *g, struct node *rows, struct node *condition)
{
    return node_select(g, condition, rows, no_row(g, rows->type));
}

static struct node *kept(struct graph *g, struct node *rows, struct node *keep)
{
    struct tensor tensor = tensor_of(rows);
    tensor.keep = keep;
    return tensor_data(tensor_settle(g, tensor));
}

/* Applies `keep`, so that no column is gathered for a pair that is dropped. */
static struct join_rows settle(struct graph *g, struct join_rows rows)
{
    rows = (struct join_rows){kept(g, rows.left, rows.keep), kept(g, rows.right, rows.keep)};
    graph_realize(g, (struct node *[]){rows.left, rows.right}, 2);
    return rows;
}

/* A left row that has lost all its pairs keeps the first, without a right row. */
static struct node *stands_for_unmatched(struct graph *g, struct node *left, struct node *matched)
{
    const struct tensor rows = tensor_of(left);
    struct node *has_pair = node_gather(g, matched, node_cast(g, left, TYPE_I64));
    return node_both(g, tensor_data(distinct_run_starts(g, &rows, 1)),
                     node_unary(g, OP_NOT, has_pair));
}

struct join_rows join_rows_restrict(struct graph *g, enum join_kind kind,
                                    struct join_rows candidates, struct node *passes,
                                    struct join_side left, struct join_side right)
{
    struct join_rows rows = candidates;
    struct node *matched =
        rows.left ? rows_are_used(g, rows_where(g, rows.left, passes), left.n_rows) : passes;
    if (kind == JOIN_SEMI || kind == JOIN_ANTI) {
        graph_realize(g, &matched, 1);
        return (struct join_rows){
            .keep = kind == JOIN_SEMI ? matched
                                      : node_both(g, left.keep, node_unary(g, OP_NOT, matched))};
    }
    graph_realize(g, &passes, 1);
    if (kind == JOIN_INNER) {
        rows.keep = passes;
        return rows.left ? settle(g, rows) : rows;
    }
    rows.right = rows_where(g, rows.right, passes);
    if (rows.left)
        rows.keep = node_binary(g, OP_OR, passes, stands_for_unmatched(g, rows.left, matched));
    else if (kind == JOIN_FULL)
        rows.left = rows_numbered(g, left.n_rows, left.device);
    else
        return rows;
    rows = settle(g, rows);
    if (kind == JOIN_FULL)
        join_rows_append_unmatched(g, &rows, rows_are_used(g, rows.right, right.n_rows),
                                   right.keep);
    return rows;
}
