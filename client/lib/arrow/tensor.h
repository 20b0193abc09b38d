/* Arrow's fixed-shape tensor: an extension type whose metadata divides a fixed-size list into axes,
 * and may order them otherwise than they are stored. */
#pragma once

#include "type.h"

/* Zeroed for a column that is no tensor. */
struct arrow_tensor {
    const struct ArrowSchema *schema; /* of the innermost list, which its axes replace */
    int rank;
    int64_t shape[GPUC_MAX_RANK];
    int64_t strides[GPUC_MAX_RANK]; /* of each axis as it is stored, in elements */
    int64_t n_elements;
    bool is_permuted, has_axis_names;
};

/* `type` is what `schema` was parsed into. */
gpuc_status arrow_tensor_parse(struct arrow_tensor *tensor, const struct arrow_type *type,
                               const struct ArrowSchema *schema, gpuc_error *err);
/* Where an element of consecutive tensors is stored, from its position in row-major order. */
int64_t arrow_tensor_locate(const struct arrow_tensor *tensor, int64_t position);
