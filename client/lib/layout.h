/* Where each part of a value's contents lies in the caller's memory, and the copy between the two.
 * The copy converts what differs: bitmaps and masks, decimals and their planes, and offsets that
 * do not start at 0. Threads may copy separate ranges at once. */
#pragma once

#include "error.h"
#include "proto/contents.h"

/* Where one part lies in the caller's memory. */
struct host_part {
    char *memory;       /* a bitmap, for a mask */
    uint64_t first_bit; /* of a bitmap to upload */
    uint64_t base;      /* what is taken off each offset of a dictionary to upload */
    bool counts_up;     /* the part is the codes 0, 1, 2, ..., which are not in memory */
};

/* Starts zeroed. */
struct host_layout {
    struct contents contents;
    struct host_part *host_parts; /* one for each part */
    int *decimal_planes; /* for each array: how many a decimal travels as, or 0 for another type */
    bool is_upload;
};

/* Leaves `host_parts` for the caller to fill. */
gpuc_status layout_init(struct host_layout *layout, const Gpuc__Value *value, gpuc_error *err);
void layout_fini(struct host_layout *layout);
/* How much of the caller's memory the part takes. */
uint64_t layout_host_bytes(const struct host_layout *layout, size_t part);
/* Whether the part is the same bytes in both, so that a device can copy it directly. */
bool layout_is_verbatim(const struct host_layout *layout, size_t part);
/* Copies a range of the contents to `staged` for an upload, or from it for a download. `offset`
 * and `staged` are aligned as parts are. */
void layout_copy(const struct host_layout *layout, uint64_t offset, uint64_t size_bytes,
                 char *staged);
