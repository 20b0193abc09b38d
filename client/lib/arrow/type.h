/* Arrow's types as gpuc sees them: what each becomes, and how its elements are stored. */
#pragma once

#include "gpuc_arrow.h"
#include "lib/error.h"

/* Releases any of Arrow's three structs, unless that has been done. Accepts NULL. */
#define ARROW_RELEASE(pointer)                \
    do {                                      \
        __typeof__(pointer) held = (pointer); \
        if (held && held->release)            \
            held->release(held);              \
    } while (0)

enum arrow_storage {
    STORED_AS_IS,
    STORED_AS_BITS,
    STORED_IN_COARSER_UNITS, /* an integer, to be multiplied by `factor` */
    STORED_IN_FINER_UNITS,   /* an int64_t, to be divided by `factor` */
    STORED_AS_DECIMAL,       /* to become an f64, or a decimal of another width */
    STORED_WITH_OFFSETS,
    STORED_AS_VIEWS,
    STORED_IN_FIXED_SIZE, /* strings of `width_bytes` each */
    STORED_AS_UUID,
    STORED_NOWHERE, /* the null type */
};

struct arrow_element {
    const char *format;
    gpuc_type type;
    enum arrow_storage storage;
    int width_bytes; /* of a decimal, of a string's offset, or of a time unless that is 8 */
    int64_t factor;  /* between units; or a decimal's scale */
    bool rounds;     /* finer units, rather than refuse them */
    uint8_t precision, scale; /* of GPUC_DECIMAL */
    bool is_binary;           /* strings that are text only if they prove to be UTF-8 */
};

enum {
    SIZE_UNSEEN = -1,
    UUID_BYTES = 16
};

/* One level of lists, which becomes an axis. */
struct arrow_list {
    gpuc_type offset_type; /* GPUC_TYPE_NONE for fixed-size lists */
    bool is_view;
    int64_t size; /* with offsets, SIZE_UNSEEN until a list that is not null has been read */
};

/* An element, perhaps behind a dictionary, within any number of lists. */
struct arrow_type {
    int n_lists;
    int n_measured; /* levels down to the last with offsets, whose lengths only the data gives */
    struct arrow_list lists[GPUC_MAX_RANK - 1];
    gpuc_type index_type; /* GPUC_TYPE_NONE without a dictionary */
    struct arrow_element element;
};

gpuc_status arrow_type_parse(struct arrow_type *type, const struct ArrowSchema *schema,
                             const gpuc_arrow_options *options, gpuc_error *err);
/* The format that holds `type` exactly, but for the digits of a decimal; NULL if it is no type. */
const char *arrow_format_of(gpuc_type type);

gpuc_status arrow_options_read(gpuc_arrow_options *ours, const gpuc_arrow_options *theirs,
                               gpuc_error *err);

static inline bool arrow_bit(const void *bitmap, int64_t index)
{
    return ((const uint8_t *)bitmap)[index / 8] >> index % 8 & 1;
}

static inline bool arrow_is_null(const struct ArrowArray *array, int64_t index)
{
    return array->null_count && array->buffers[0] &&
           !arrow_bit(array->buffers[0], array->offset + index);
}
