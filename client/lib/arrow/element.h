/* Reads one element of an Arrow array that has no children. Indices count from the array's offset,
 * and buffers need not be aligned. */
#pragma once

#include "common/dictionary.h"
#include "type.h"

/* Refuses an array that is shorter than `length`, or lacks a buffer that reading it needs. */
gpuc_status arrow_check_elements(const struct ArrowArray *array, enum arrow_storage storage,
                                 int64_t length, gpuc_error *err);
/* Writes the element to `out` in gpuc's type. A string is added to `strings`. */
gpuc_status arrow_read_element(const struct arrow_element *element, const struct ArrowArray *array,
                               int64_t index, struct dictionary_builder *strings, void *out,
                               gpuc_error *err);
/* An element of any integer type. A u64 of 2^63 or more comes out negative. */
int64_t arrow_read_integer(gpuc_type type, const struct ArrowArray *array, int64_t index);
