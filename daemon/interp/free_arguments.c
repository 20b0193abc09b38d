#include "interp/free_arguments.h"

static bool is_numeric(struct object object)
{
    if (object.kind == OBJECT_TENSOR)
        return type_is_plain(object.tensor.dtype.id);
    return object.kind != OBJECT_TYPE || type_is_plain(object.dtype.id);
}

static int conversions_of(const struct graph *g, struct object object)
{
    int place = free_number_place(g, object.free);
    return place ? g->free_numbers.items[place - 1].n_conversions : 0;
}

/* A conversion of one of them would pass for a conversion of both. */
static bool repeats_number(struct call_arguments arguments, int index)
{
    for (int i = 0; i < index; i++)
        if (arguments.objects[i].free == arguments.objects[index].free)
            return true;
    return false;
}

const int *free_arguments_lend(struct graph *g, struct call_arguments arguments, bool converts)
{
    if (!g->is_recorded || g->free_numbers.count == 0)
        return NULL;
    converts &= arguments.count <= MAX_PARAMS;
    for (int i = 0; i < arguments.count; i++)
        converts &= is_numeric(arguments.objects[i]);
    int *counts = NULL;
    for (int i = 0; i < arguments.count; i++) {
        if (!arguments.objects[i].free)
            continue;
        if (!converts || repeats_number(arguments, i)) {
            object_pin(g, arguments.objects[i]);
            continue;
        }
        counts = counts ? counts : GRAPH_NEW(g, int, arguments.count);
        counts[i] = conversions_of(g, arguments.objects[i]);
    }
    return counts;
}

void free_arguments_settle(struct graph *g, struct call_arguments arguments, const int *counts)
{
    for (int i = 0; counts && i < arguments.count; i++)
        if (conversions_of(g, arguments.objects[i]) == counts[i])
            object_pin(g, arguments.objects[i]);
}
