/* The range that each key's order codes (order.h) span, for keys/codes.c. */
#pragma once

#include "relational/keys/codes.h"

struct key_range {
    uint64_t low, span; /* the highest is low + span */
    bool is_whole;      /* it was taken over every row */
};

/* Fills in a range for each key that covers the live rows, unless it gives true: then they are
 * guessed, and have at most `most_codes` combinations. */
bool key_ranges_find(struct graph *g, const struct key_request *request, int64_t most_codes,
                     struct key_range *ranges);
