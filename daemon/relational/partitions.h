/* Rows sorted so that those of one code (keys/codes.h) lie side by side, in the order of further
 * keys. A *place* is an index into that order. */
#pragma once

#include "relational/keys/codes.h"
#include "relational/row_ranges.h"

/* As key_codes_find, but the request may have no keys: its live rows then share one code, as do its
 * live probes. `rows` and `probes` give their lengths and devices; `probes` may be NULL. */
struct key_codes partitions_find_codes(struct graph *g, const struct key_request *request,
                                       struct tensor rows, const struct tensor *probes);
/* The stable order of the rows by code and then by settled `keys`, as order_argsort. Rows without a
 * code, which there are only if `may_lack_code`, come last. */
struct node *partitions_order(struct graph *g, const struct key_codes *codes, bool may_lack_code,
                              const struct tensor *keys, const bool *descending, int n_keys);
/* The places that each code's rows have in such an order. Reads the longest back. */
struct row_ranges partitions_ranges(struct graph *g, const struct key_codes *codes);
/* Those of each of `codes`. A code of -1 gets any range. */
struct row_ranges partitions_look_up(struct graph *g, struct row_ranges by_code,
                                     struct node *codes);
