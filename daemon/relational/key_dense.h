/* One key's codes, or those of several, on their way to being key_codes. */
#pragma once

#include "relational/key_codes.h"

/* A u64 code for each row, which means nothing where `live` is false. None if there are no rows. */
struct side {
    struct node *code, *live;
};

struct digit {
    struct side rows, probes;
    uint64_t highest;
    const struct origin *origin;
};

/* Numbers the codes that occur, in their order if `ordered`. Gives the sorted rows if it took a
 * sort, and else nothing. Reads sizes back. */
struct sorted_rows digit_make_dense(struct graph *g, struct digit *digit, bool ordered);
