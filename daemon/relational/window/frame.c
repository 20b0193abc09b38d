#include "relational/window/frame.h"

#include "relational/partitions.h"
#include "relational/search.h"

static struct node *bound_by_rows(struct graph *g, const struct row_window *window, int64_t offset)
{
    struct node *place = node_binary_int(g, OP_ADD, node_iota(g, &window->order->shape), offset);
    place = node_binary(g, OP_MAX, place, window->partitions.starts);
    return node_binary(g, OP_MIN, place, window->partitions.ends);
}

static struct row_ranges frame_of_rows(struct graph *g, const struct row_window *window,
                                       struct window_frame frame)
{
    struct row_ranges ranges = window->partitions;
    int64_t reach = window->order->count;
    int64_t from = MAX(-reach, MIN(frame.from.integer, reach));
    int64_t to = MAX(-reach, MIN(frame.to.integer, reach));
    if (frame.from.is_given)
        ranges.starts = bound_by_rows(g, window, from);
    if (frame.to.is_given)
        ranges.ends = bound_by_rows(g, window, to + 1);
    if (frame.from.is_given && frame.to.is_given)
        ranges.longest = MAX(0, MIN(ranges.longest, to + 1 - from));
    return ranges;
}

/* The places of each partition whose key is not null. They come first. */
static struct row_ranges ranges_with_key(struct graph *g, const struct row_window *window)
{
    struct row_ranges ranges = window->partitions;
    struct node *valid = window->keys.order[0].valid;
    if (valid) {
        struct node *counts = key_codes_sizes(g, &window->codes, valid);
        counts = node_cast(g, code_look_up(g, counts, window->sorted_codes), TYPE_I64);
        ranges.ends = node_binary(g, OP_ADD, ranges.starts, counts);
    }
    return ranges;
}

static struct node *search_float(struct graph *g, struct tensor key, bool descending,
                                 struct row_ranges ranges, double offset, enum search_side side)
{
    struct node *values = tensor_data(key);
    struct node *distance = node_real(g, values->type, descending ? -offset : offset);
    struct tensor target = tensor_of(node_binary(g, OP_ADD, values, distance));
    return search_ranges(g, order_words(g, key, descending), ranges,
                         order_words(g, target, descending), side);
}

/* Order codes are as far apart as the integers are. Where the lowest word wraps, a wide decimal's
 * higher word takes the carry, and any other target is beyond every key. */
static struct node *search_integer(struct graph *g, struct tensor key, bool descending,
                                   struct row_ranges ranges, int64_t offset, enum search_side side)
{
    struct order_words codes = order_words(g, key, descending), target = codes;
    int last = codes.count - 1;
    struct node *low = codes.items[last] = node_cast(g, codes.items[last], TYPE_U64);
    struct node *moved = target.items[last] = node_binary_int(g, OP_ADD, low, offset);
    struct node *wraps = node_binary(g, OP_LT, offset < 0 ? low : moved, offset < 0 ? moved : low);
    if (last > 0)
        target.items[0] = node_binary(g, offset < 0 ? OP_SUB : OP_ADD, codes.items[0],
                                      node_cast(g, wraps, TYPE_U64));
    struct node *found = search_ranges(g, codes, ranges, target, side);
    return last > 0 ? found
                    : node_select(g, wraps, offset < 0 ? ranges.starts : ranges.ends, found);
}

static struct node *bound_by_range(struct graph *g, struct row_window *window,
                                   struct frame_bound bound, enum search_side side)
{
    const struct row_ranges *partitions = &window->partitions;
    if (!bound.is_given)
        return side == SEARCH_LEFT ? partitions->starts : partitions->ends;
    if (bound.integer == 0 && bound.real == 0) {
        window_find_peers(g, window);
        return side == SEARCH_LEFT ? window->peers.starts : window->peers.ends;
    }
    struct tensor key = window_to_places(g, window, window->keys.order[0]);
    struct tensor bare = tensor_with_valid(key, NULL);
    bool descending = window->keys.descending[0];
    struct row_ranges ranges = ranges_with_key(g, window);
    struct node *place = type_is_float(key.dtype.id)
                             ? search_float(g, bare, descending, ranges, bound.real, side)
                             : search_integer(g, bare, descending, ranges, bound.integer, side);
    if (key.valid)
        place =
            node_select(g, key.valid, place, side == SEARCH_LEFT ? ranges.ends : partitions->ends);
    graph_realize(g, &place, 1);
    return place;
}

struct row_ranges window_frame_ranges(struct graph *g, struct row_window *window,
                                      struct window_frame frame)
{
    window_sort(g, window);
    struct row_ranges ranges = window->partitions;
    if (frame.unit == FRAME_ROWS) {
        ranges = frame_of_rows(g, window, frame);
    } else {
        ranges.starts = bound_by_range(g, window, frame.from, SEARCH_LEFT);
        ranges.ends = bound_by_range(g, window, frame.to, SEARCH_RIGHT);
    }
    if (window_frame_may_be_empty(frame))
        ranges.ends = node_binary(g, OP_MAX, ranges.starts, ranges.ends);
    return ranges;
}

bool window_frame_may_be_empty(struct window_frame frame)
{
    return (frame.from.is_given && (frame.from.integer > 0 || frame.from.real > 0)) ||
           (frame.to.is_given && (frame.to.integer < 0 || frame.to.real < 0));
}
