/* What is known, without running anything, of how large a decimal's digits are. An upload measures
 * that, arithmetic works it out, and whatever only moves elements passes it on. So a column of
 * decimal(38, 2) that holds prices is computed with in 64 bits, and needs no overflow check.
 *
 * A magnitude belongs to a decimal's first plane. It says that, wherever the decimal is not null,
 * that plane read as an i64 is the whole of its digits, and is at most so far from zero. */
#pragma once

#include "ir/node.h"

#define MAGNITUDE_UNKNOWN UINT64_MAX

/* At most INT64_MAX, or MAGNITUDE_UNKNOWN. */
uint64_t magnitude_find(struct graph *g, struct node *plane);
/* Does nothing for one above INT64_MAX, or above what is known. */
void magnitude_note(struct graph *g, struct node *plane, uint64_t magnitude);
/* For a stored array: 0 if it is unknown. It is rounded up, so that arrays of like values can share
 * a recording. */
uint64_t magnitude_to_store(struct graph *g, struct node *plane);
