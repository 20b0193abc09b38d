/* Where a value's bytes lie in its contents: the one run of bytes that a transfer moves. Each array
 * has four parts, in order, each padded to 8 bytes and empty if the array has no use for it. */
#pragma once

#include <stdint.h>

#include "proto/codes.h"
#include "proto/gpuc.pb-c.h"

enum part_kind {
    PART_DATA,    /* each plane in turn */
    PART_MASK,    /* a byte for each element: 0 for null */
    PART_OFFSETS, /* of a dictionary: n_strings + 1 of i64 */
    PART_STRINGS,
    PARTS_PER_ARRAY
};

enum {
    PART_ALIGN_BYTES = 8
};

struct contents_part {
    uint64_t offset, size_bytes;
};

/* Starts zeroed. */
struct contents {
    struct contents_part *parts;
    size_t n_parts;
    uint64_t size_bytes;
};

/* The overlap of one part with a range of the contents. Starts zeroed. */
struct contents_piece {
    size_t part;
    uint64_t part_offset, range_offset, size_bytes;
};

static inline struct dtype contents_dtype(const Gpuc__Array *array)
{
    return dtype_from_numbers(array->type, array->precision, array->scale);
}

/* Checks the types and shapes of `value` and lays it out. On failure `fault` says what is wrong. */
enum status contents_init(struct contents *contents, const Gpuc__Value *value, const char **fault);
void contents_fini(struct contents *contents);
/* Advances `piece` through the range, skipping padding. False when there is no more. */
bool contents_next(const struct contents *contents, uint64_t offset, uint64_t size_bytes,
                   struct contents_piece *piece);
