/* How codes (key_codes.h) were made from keys, kept so that a code can be turned back into its
 * keys without a visit to any row. */
#pragma once

#include "tensor/tensor.h"

struct origin;

/* The order code (order.h) of `key`, which is key number `number`, less `low`. */
const struct origin *origin_of_key(struct graph *g, int number, struct tensor key, uint64_t low);
/* The codes of `values`, and `null_code` where key number `number` is null. */
const struct origin *origin_with_null(struct graph *g, const struct origin *values, int number,
                                      uint64_t null_code);
/* upper * base + lower. */
const struct origin *origin_of_pair(struct graph *g, const struct origin *upper,
                                    const struct origin *lower, uint64_t base);
/* Places in `list`, which holds codes of `listed`. The place past its end is HASH_NO_KEY's. */
const struct origin *origin_of_list(struct graph *g, const struct origin *listed,
                                    struct node *list);

/* Fills in each key for `codes`, which some rows have. A NaN is any NaN, and a zero is 0.0. */
void origin_decode(struct graph *g, const struct origin *origin, struct node *codes,
                   struct tensor *keys);
