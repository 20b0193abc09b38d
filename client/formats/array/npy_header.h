/* The header of a NumPy .npy file, versions 1 to 3: a Python dict that gives the element type, the
 * shape and the order of the axes. */
#pragma once

#include <stdio.h>

#include "formats/failure.h"
#include "formats/utf8.h"

/* One step of a datetime64 is `multiple / divisor` months, days or microseconds. */
struct npy_time_unit {
    int64_t multiple, divisor;
    bool is_months;
};

struct npy_header {
    gpuc_array array;  /* its type, rank and shape */
    size_t item_bytes; /* in the file, where a date has 8 and text 4 for each character */
    bool swapped;      /* in the other byte order */
    bool fortran_order;
    struct npy_time_unit time_unit;
    size_t data_offset;
};

/* Also checks that `file` holds all the data that the header promises. */
gpuc_status npy_header_read(struct byte_span file, struct npy_header *header, struct failure *err);
/* For data in C order and this machine's byte order. The type may not be bf16. */
void npy_header_write(FILE *file, const gpuc_array *array, size_t item_bytes);
