#include "relational/window/window.h"

#include "relational/distinct.h"
#include "relational/order.h"
#include "relational/partitions.h"
#include "relational/rows.h"
#include "tensor/move.h"
#include "tensor/object.h"

struct row_window window_open(struct graph *g, struct window_keys keys, struct tensor model)
{
    const struct key_request request = {keys.n_partition, {keys.partition}};
    keys.order = order_keys(g, keys.order, keys.n_order);
    return (struct row_window){keys, partitions_find_codes(g, &request, model, NULL)};
}

static bool is_reordered(const struct row_window *window)
{
    return window->codes.count > 1 || window->keys.n_order > 0;
}

struct tensor window_to_places(struct graph *g, const struct row_window *window, struct tensor x)
{
    if (is_reordered(window))
        x = tensor_take_rows(g, x, window->order);
    x = TENSOR_MOVE(g, x, node_pin, window->order->device);
    struct node_list nodes = {0};
    object_list_nodes(g, object_tensor(x), 0, &nodes);
    graph_realize(g, nodes.items, nodes.count);
    return x;
}

struct tensor window_to_rows(struct graph *g, const struct row_window *window, struct tensor x)
{
    return is_reordered(window) ? TENSOR_MOVE(g, x, rows_put_back, window->order) : x;
}

void window_sort(struct graph *g, struct row_window *window)
{
    if (window->order)
        return;
    const struct key_codes *codes = &window->codes;
    const struct window_keys *keys = &window->keys;
    struct row_ranges by_code = partitions_ranges(g, codes);
    window->order = partitions_order(g, codes, false, keys->order, keys->descending, keys->n_order);
    window->sorted_codes = codes->rows;
    if (is_reordered(window))
        graph_realize(g, &window->order, 1);
    if (codes->count > 1) {
        struct tensor narrow = tensor_of(node_cast(g, codes->rows, row_number_type(codes->count)));
        window->sorted_codes =
            node_cast(g, tensor_data(window_to_places(g, window, narrow)), TYPE_I64);
    }
    window->partitions = partitions_look_up(g, by_code, window->sorted_codes);
}

static struct node *each_place(struct graph *g, const struct row_window *window)
{
    return node_iota(g, &window->order->shape);
}

void window_find_peers(struct graph *g, struct row_window *window)
{
    if (window->peer_counts)
        return;
    window_sort(g, window);
    int n_keys = window->keys.n_order + 1;
    struct tensor *keys = GRAPH_NEW(g, struct tensor, n_keys);
    keys[0] = tensor_of(window->sorted_codes);
    for (int i = 1; i < n_keys; i++)
        keys[i] = window_to_places(g, window, window->keys.order[i - 1]);
    struct node *is_first = tensor_data(distinct_run_starts(g, keys, n_keys));
    int64_t n_rows = is_first->count;
    enum type type = row_number_type(n_rows);
    struct node *counts = node_scan(g, node_cast(g, is_first, type), 0);
    window->peer_counts = node_cast(g, counts, TYPE_I64);

    /* The first place of each set of peers, and then the number of rows. */
    struct node *set = node_binary_int(g, OP_SUB, window->peer_counts, 1);
    struct node *firsts = node_scatter(
        g, REDUCE_SET,
        node_broadcast(g, node_integer(g, type, n_rows), &(struct shape){1, {n_rows + 1}}),
        node_select(g, is_first, set, no_row(g, TYPE_I64)), rows_numbered(g, n_rows, NULL));
    firsts = node_pin(g, firsts, counts->device);
    graph_realize(g, (struct node *[]){counts, firsts}, 2);
    window->peers =
        (struct row_ranges){node_cast(g, node_gather(g, firsts, set), TYPE_I64),
                            node_cast(g, node_gather(g, firsts, window->peer_counts), TYPE_I64),
                            window->partitions.longest};
}

static struct node *partition_sizes(struct graph *g, const struct row_window *window)
{
    return node_binary(g, OP_SUB, window->partitions.ends, window->partitions.starts);
}

/* How many places of its partition come before each of `places`. */
static struct node *count_before(struct graph *g, const struct row_window *window,
                                 struct node *places)
{
    return node_binary(g, OP_SUB, places, window->partitions.starts);
}

static struct node *ratio(struct graph *g, struct node *part, struct node *whole)
{
    return node_binary(g, OP_DIV, node_cast(g, part, TYPE_F64),
                       node_cast(g, node_binary_int(g, OP_MAX, whole, 1), TYPE_F64));
}

static struct node *rank_places(struct graph *g, struct row_window *window, enum ranking ranking)
{
    window_sort(g, window);
    if (ranking == RANKING_ROW_NUMBER)
        return node_binary_int(g, OP_ADD, count_before(g, window, each_place(g, window)), 1);
    window_find_peers(g, window);
    struct node *sizes = partition_sizes(g, window);
    if (ranking == RANKING_CUME_DIST)
        return ratio(g, count_before(g, window, window->peers.ends), sizes);
    struct node *before = count_before(g, window, window->peers.starts);
    if (ranking == RANKING_PERCENT_RANK)
        return ratio(g, before, node_binary_int(g, OP_SUB, sizes, 1));
    if (ranking == RANKING_DENSE_RANK)
        before = node_binary(g, OP_SUB, window->peer_counts,
                             node_gather(g, window->peer_counts, window->partitions.starts));
    return node_binary_int(g, OP_ADD, before, 1);
}

struct tensor window_ranking(struct graph *g, struct row_window *window, enum ranking ranking)
{
    struct node *ranks = rank_places(g, window, ranking);
    return window_to_rows(g, window, tensor_of(ranks));
}

struct tensor window_tile(struct graph *g, struct row_window *window, int64_t n_tiles)
{
    window_sort(g, window);
    struct node *sizes = partition_sizes(g, window);
    struct node *before = count_before(g, window, each_place(g, window));
    struct node *least = node_binary_int(g, OP_QUOTIENT, sizes, n_tiles);
    struct node *n_longer = node_binary_int(g, OP_REMAINDER, sizes, n_tiles);
    /* The first quotient is right within the longer tiles and too low after them, and the second
     * the other way round. */
    struct node *tile = node_binary(
        g, OP_MAX, node_binary(g, OP_QUOTIENT, before, node_binary_int(g, OP_ADD, least, 1)),
        node_binary(g, OP_QUOTIENT,
                    node_binary_int(g, OP_MAX, node_binary(g, OP_SUB, before, n_longer), 0),
                    node_binary_int(g, OP_MAX, least, 1)));
    return window_to_rows(g, window, tensor_of(node_binary_int(g, OP_ADD, tile, 1)));
}

struct tensor window_shift(struct graph *g, struct row_window *window, struct tensor x,
                           int64_t offset, const struct tensor *fallback)
{
    window_sort(g, window);
    int64_t n_rows = window->order->count;
    struct node *own = each_place(g, window);
    struct node *other = node_binary_int(g, OP_ADD, own, MAX(-n_rows, MIN(offset, n_rows)));
    struct node *is_inside = node_both(g, node_binary(g, OP_LE, window->partitions.starts, other),
                                       node_binary(g, OP_LT, other, window->partitions.ends));
    enum type type = row_number_type(n_rows);
    struct node *rows = node_gather(g, window->order, node_select(g, is_inside, other, own));
    rows = node_select(g, is_inside, node_cast(g, rows, type), no_row(g, type));
    rows = tensor_data(window_to_rows(g, window, tensor_of(rows)));
    x = rows_take(g, x, rows, !fallback);
    if (!fallback)
        return x;
    x = tensor_select(g, node_as_column(g, row_exists(g, rows), tensor_rank(x)), x, *fallback);
    return x.valid ? tensor_with_valid(x, node_broadcast(g, x.valid, tensor_shape(x))) : x;
}
