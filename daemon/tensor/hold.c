#include "tensor/hold.h"

static void release_dictionary(void *dictionary)
{
    dictionary_unref(dictionary);
}

struct dictionary *graph_hold_dictionary(struct graph *g, struct dictionary *dictionary)
{
    if (dictionary)
        graph_hold(g, dictionary, release_dictionary);
    return dictionary;
}

static void release_value(void *value)
{
    value_unref(value);
}

struct value *graph_hold_value(struct graph *g, struct value *value)
{
    if (!value)
        graph_fail_memory(g);
    graph_hold(g, value, release_value);
    return value;
}
