/* Keys of two planes, as the keys of one plane that sorts and key codes take. */
#pragma once

#include "tensor/tensor.h"

/* Keys that each have one plane, and that together order and tell rows apart as the given ones do.
 * A wide decimal becomes its high plane and then its low one, or only the low one if its magnitude
 * is known. */
struct split_keys {
    int count;
    struct tensor *keys;
    struct tensor *others; /* the same for the keys that they will be compared with; else NULL */
    struct tensor *given;  /* a copy of the keys that were split */
    int *sources;          /* which of those each is a part of */
};

bool keys_need_splitting(const struct tensor *keys, int count);
/* `others` is NULL, or has the types of `keys`. */
struct split_keys keys_split(struct graph *g, const struct tensor *keys,
                             const struct tensor *others, int count);
/* The inverse: fills in `keys` from other values of the split ones. */
void keys_join(struct graph *g, const struct split_keys *split, const struct tensor *values,
               struct tensor *keys);
