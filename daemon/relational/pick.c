/* A pick is a minimum or a maximum of row numbers, so any grouping can take it. */
#include "relational/pick.h"

#include "relational/keys/codes.h"
#include "relational/order.h"
#include "relational/rows.h"
#include "tensor/texts.h"

/* Which rows have their group's least key, in that direction. */
static struct node *find_extremes(struct graph *g, const struct grouping *grouping,
                                  struct tensor key, bool descending)
{
    struct order_words words = order_words(g, texts_sorted(g, key), descending);
    struct node *live = key.valid;
    for (int i = 0; i < words.count; i++) {
        struct node *least = grouping->reduce(g, grouping, REDUCE_MIN, words.items[i], live);
        least = grouping->spread(g, grouping, least);
        live = node_both(g, live, node_binary(g, OP_EQ, words.items[i], least));
    }
    return live;
}

/* Groups that overlap cannot tell each row of their extreme, so the rows are ranked first. */
static struct node *pick_by_rank(struct graph *g, const struct grouping *grouping,
                                 struct tensor key, bool descending, struct node *rows)
{
    struct node *order = order_argsort(g, &key, &descending, 1);
    struct node *best =
        grouping->reduce(g, grouping, REDUCE_MIN, rows_put_back(g, rows, order), key.valid);
    struct tensor found = rows_take(g, tensor_of(node_cast(g, order, rows->type)), best, false);
    return node_select(g, row_exists(g, best), tensor_data(found), best);
}

static struct node *pick_rows(struct graph *g, const struct grouping *grouping, enum pick pick,
                              struct tensor key)
{
    struct node *rows = rows_numbered(g, tensor_size(key), tensor_device(key));
    if (pick == PICK_FIRST)
        return grouping->reduce(g, grouping, REDUCE_MIN, rows, key.valid);
    if (pick == PICK_LAST) {
        struct node *ends = node_binary_int(g, OP_ADD, rows, 1);
        return node_binary_int(g, OP_SUB,
                               grouping->reduce(g, grouping, REDUCE_MAX, ends, key.valid), 1);
    }
    if (!grouping->spread)
        return pick_by_rank(g, grouping, key, pick == PICK_GREATEST, rows);
    return grouping->reduce(g, grouping, REDUCE_MIN, rows,
                            find_extremes(g, grouping, key, pick == PICK_GREATEST));
}

struct tensor pick_values(struct graph *g, const struct grouping *grouping, enum pick pick,
                          struct tensor x, struct tensor key)
{
    return rows_take(g, x, pick_rows(g, grouping, pick, key),
                     key.valid || grouping->group_size == 0);
}
