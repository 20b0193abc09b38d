/* Writing a small part of a name's array without copying the rest, as in `docs[5] = q`.
 *
 * The request computes only *patches*: the new elements, their places, and the elements that are
 * there now. The name's new value shares the old one's buffer. Once all else in the request has
 * succeeded, the patches are written into that buffer while readers wait, or into a copy if
 * anything else holds it. A failure after that writes the old elements back. */
#pragma once

#include "interp/globals.h"
#include "request/run.h"

enum {
    MAX_PATCHES = 32 /* in a request */
};

/* A node while the request is traced, and an array that the request holds afterwards. */
struct patch_part {
    struct node *node;
    struct value *value;
};

struct patch {
    struct patch *next; /* is written later */
    struct patch_part elements, replaced;
    struct patch_part positions; /* as for node_scatter; without them, `layout` as for node_place */
    struct layout layout;
};

/* One plane or mask of a name's value. */
struct patched_array {
    struct patched_array *next;
    const char *name;
    const struct value *old;
    int index; /* for value_array_at */
    int plane; /* MAX_PLANES for the mask */
    enum type type;
    struct shape shape;
    struct view memory; /* that of the old value, which holds it */
    struct patch *patches;
    struct node *first_write, *result; /* while tracing */
};

struct patch_set {
    struct graph_run traced; /* for its request and its reports */
    struct patched_array *arrays;
};

/* Finds the `written` names' arrays that are worth patching, and replaces them among `roots` by
 * their patches. NULL if there are none. It looks only at nodes and layouts: who else holds a
 * buffer is asked in patches_apply (patches.c). */
struct patch_set *patches_find(struct graph_run *run, const struct global *written,
                               struct node_list *roots);
/* Once the roots are realized: gives the arrays their old memory, and the request the set. */
void patches_keep(struct patch_set *set, struct graph_run *run);

/* The last thing that a request does. Waits (in_place.c). */
void patches_apply(struct patch_set *set);
/* Adds the steps of patches_apply to a dry run. */
void patches_plan(const struct patch_set *set, struct graph *g);

static inline struct view *patched_view(struct value *value, int index, int plane)
{
    struct array *array = value_array_at(value, index);
    return plane == MAX_PLANES ? &array->valid : &array->planes[plane];
}
