/* One element of a host array, as bits or as text. */
#pragma once

#include <gpuc.h>

#include "formats/utf8.h"

enum {
    ELEMENT_MAX_BYTES = 40
};

/* Zero-extended. `data` need not be aligned. */
uint64_t element_load(const void *data, size_t size_bytes, int64_t index);
void element_store(void *data, size_t size_bytes, int64_t index, uint64_t bits);

/* The text of an element that is not null. It lies in `scratch`, or in a str's dictionary. */
struct span element_text(const gpuc_array *array, int64_t index, char scratch[ELEMENT_MAX_BYTES]);
struct span dictionary_entry(const gpuc_dictionary *dictionary, int64_t code);

/* The product of the sizes of axes `first` up to `end`. */
int64_t array_extent(const gpuc_array *array, int first, int end);
bool array_has_nulls(const gpuc_array *array);
/* The length of the first axis, which is 1 for a scalar. */
int64_t value_rows(const gpuc_value *value);

/* Such as "[2, 3]". */
struct shape_label {
    char text[3 + GPUC_MAX_RANK * 22];
};
struct shape_label shape_label(const gpuc_array *array);

static inline bool type_is_float(gpuc_type type)
{
    return type >= GPUC_F16 && type <= GPUC_F64;
}

static inline bool type_is_signed(gpuc_type type)
{
    return type >= GPUC_I8 && type <= GPUC_I64;
}

static inline bool type_is_number(gpuc_type type)
{
    return type >= GPUC_I8 && type <= GPUC_F64;
}
