/* The right rows are sorted by their keys, and each left row searches the run of its own. */
#include "relational/join/asof.h"

#include "relational/partitions.h"
#include "relational/rows.h"
#include "relational/search.h"
#include "tensor/move.h"

struct join_rows join_rows_asof(struct graph *g, struct asof_rule rule, int n_keys,
                                struct join_side left, struct join_side right)
{
    struct tensor wanted = left.rows.keys[n_keys - 1], offered = right.rows.keys[n_keys - 1];
    struct key_codes codes = partitions_find_codes(
        g, &(struct key_request){n_keys - 1, right.rows, left.rows}, offered, &wanted);
    struct row_ranges runs = partitions_look_up(g, partitions_ranges(g, &codes), codes.probes);
    struct node *order = partitions_order(g, &codes, right.rows.live != NULL, &offered, NULL, 1);
    graph_realize(g, &order, 1);

    struct order_words sorted = order_words(g, tensor_take_rows(g, offered, order), false);
    struct node *place =
        search_ranges(g, sorted, runs, order_words(g, wanted, false),
                      rule.looks_forward == rule.is_strict ? SEARCH_RIGHT : SEARCH_LEFT);
    struct node *found = node_binary(g, OP_NE, place, rule.looks_forward ? runs.ends : runs.starts);
    found = node_both(g, found, node_binary_int(g, OP_NE, codes.probes, -1));
    if (!rule.looks_forward)
        place = node_binary_int(g, OP_SUB, place, 1);
    place = node_select(g, found, place, node_integer(g, TYPE_I64, 0));
    enum type type = row_number_type(right.n_rows);
    struct node *rows =
        node_select(g, found, node_cast(g, node_gather(g, order, place), type), no_row(g, type));
    graph_realize(g, &rows, 1);
    return (struct join_rows){.right = rows, .keep = left.keep};
}
