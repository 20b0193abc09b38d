#include "relational/zone_shift.h"

#include "relational/search.h"
#include "tensor/time/zone.h"

enum {
    MICROSECONDS_PER_SECOND = 1000000
};

/* The time within the zone's last cycle that has the same offset. */
static struct node *into_cycle(struct graph *g, const struct zone *zone, struct node *times)
{
    int64_t start = zone->cycle_start * MICROSECONDS_PER_SECOND;
    struct node *past = node_binary_int(g, OP_SUB, node_binary_int(g, OP_MAX, times, start), start);
    past = node_binary_int(g, OP_REMAINDER, past, ZONE_CYCLE_SECONDS * MICROSECONDS_PER_SECOND);
    return node_binary(g, OP_ADD, node_binary_int(g, OP_MIN, times, start), past);
}

struct node *zone_shift(struct graph *g, struct node *microseconds, const char *name,
                        enum zone_direction direction)
{
    const struct zone *zone;
    struct error err = {0};
    if (zone_find(name, &zone, &err) != OK)
        graph_fail_with(g, &err);
    int count = zone->n_changes;
    int64_t *changes = GRAPH_NEW(g, int64_t, count), *shifts = GRAPH_NEW(g, int64_t, count + 1);
    for (int i = 0; i <= count; i++)
        shifts[i] = zone->offsets[i] * MICROSECONDS_PER_SECOND * (direction == TO_ZONE ? 1 : -1);
    for (int i = 0; i < count; i++)
        changes[i] = (zone->changes[i] + (direction == TO_ZONE ? 0 : zone->offsets[i + 1])) *
                     MICROSECONDS_PER_SECOND;
    if (count == 0)
        return node_binary_int(g, OP_ADD, microseconds, shifts[0]);
    struct tensor periods =
        search_sorted(g, tensor_of(node_data(g, TYPE_I64, &(struct shape){1, {count}}, changes)),
                      tensor_of(into_cycle(g, zone, microseconds)), SEARCH_RIGHT);
    struct node *table = node_data(g, TYPE_I64, &(struct shape){1, {count + 1}}, shifts);
    return node_binary(g, OP_ADD, microseconds, node_gather(g, table, tensor_data(periods)));
}
