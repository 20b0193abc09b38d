/* One element of a host array, as bits or as text. */
#pragma once

#include <gpuc.h>

#include "formats/utf8.h"

enum {
    ELEMENT_MAX_BYTES = 48
};

typedef uint16_t unaligned_u16 __attribute__((aligned(1), may_alias));
typedef uint32_t unaligned_u32 __attribute__((aligned(1), may_alias));
typedef uint64_t unaligned_u64 __attribute__((aligned(1), may_alias));

/* Zero-extended. `data` need not be aligned. */
static inline uint64_t element_load(const void *data, size_t size_bytes, int64_t index)
{
    switch (size_bytes) {
    case 1:
        return ((const uint8_t *)data)[index];
    case 2:
        return ((const unaligned_u16 *)data)[index];
    case 4:
        return ((const unaligned_u32 *)data)[index];
    default:
        return ((const unaligned_u64 *)data)[index];
    }
}

static inline void element_store(void *data, size_t size_bytes, int64_t index, uint64_t bits)
{
    if (size_bytes == 1)
        ((uint8_t *)data)[index] = (uint8_t)bits;
    else if (size_bytes == 2)
        ((unaligned_u16 *)data)[index] = (uint16_t)bits;
    else if (size_bytes == 4)
        ((unaligned_u32 *)data)[index] = (uint32_t)bits;
    else
        ((unaligned_u64 *)data)[index] = bits;
}

/* The text of an element that is not null. It lies in `scratch`, or in a str's dictionary. */
struct byte_span element_text(const gpuc_array *array, int64_t index,
                              char scratch[ELEMENT_MAX_BYTES]);
struct byte_span dictionary_entry(const gpuc_dictionary *dictionary, int64_t code);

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

/* Whether its text is that of a number. */
static inline bool type_is_numeral(gpuc_type type)
{
    return type_is_number(type) || type == GPUC_DECIMAL;
}
