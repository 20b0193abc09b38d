/* Making codes dense: codes that lie far apart are replaced by 0, 1, 2, ... */
#pragma once

#include "relational/keys/codes.h"

/* A u64 code for each row, which means nothing where `live` is false. `code` is NULL for the
 * probes of a request that has none. */
struct row_codes {
    struct node *code, *live;
};

/* The codes of one key or several, from 0 to `highest`, before they are made into key_codes. */
struct partial_codes {
    struct row_codes rows, probes;
    uint64_t highest;
    const struct key_decoder *decoder;
};

/* Numbers the codes that occur, in their order if `ordered`. Gives the sorted rows if it took a
 * sort, and else nothing. Reads sizes back. */
struct sorted_rows partial_codes_make_dense(struct graph *g, struct partial_codes *partial,
                                            bool ordered);
