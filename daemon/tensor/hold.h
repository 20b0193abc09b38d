/* Keeping the store's counted things alive while a graph refers to them. */
#pragma once

#include "ir/graph.h"
#include "store/value.h"

/* Takes over a reference until the current scope ends. Accepts NULL. */
struct dictionary *graph_hold_dictionary(struct graph *g, struct dictionary *dictionary);
/* The same for a value; a NULL one fails as running out of memory. */
struct value *graph_hold_value(struct graph *g, struct value *value);
