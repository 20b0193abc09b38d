/* How codes (keys/codes.h) were made from keys, kept so that a code can be turned back into its
 * keys without a visit to any row. */
#pragma once

#include "relational/keys/planes.h"

struct key_decoder;

/* The order code (order.h) of `key`, which is key number `number`, less `low`. */
const struct key_decoder *key_decoder_of_key(struct graph *g, int number, struct tensor key,
                                             uint64_t low);
/* The codes of `values`, and `null_code` where key number `number` is null. */
const struct key_decoder *key_decoder_with_null(struct graph *g, const struct key_decoder *values,
                                                int number, uint64_t null_code);
/* The codes of keys that were split, as the keys that they came from. */
const struct key_decoder *key_decoder_of_split(struct graph *g, const struct key_decoder *parts,
                                               struct split_keys split);
/* upper * base + lower. */
const struct key_decoder *key_decoder_of_pair(struct graph *g, const struct key_decoder *upper,
                                              const struct key_decoder *lower, uint64_t base);
/* Places in `list`, which holds codes of `listed`. The place past its end is HASH_NO_KEY's. */
const struct key_decoder *key_decoder_of_list(struct graph *g, const struct key_decoder *listed,
                                              struct node *list);

/* Fills in each key for `codes`, which some rows have. A NaN is any NaN, and a zero is 0.0. */
void key_decoder_apply(struct graph *g, const struct key_decoder *decoder, struct node *codes,
                       struct tensor *keys);
