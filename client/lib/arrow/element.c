#include "element.h"

#include <inttypes.h>
#include <string.h>

#include "common/utf8_check.h"
#include "decimal.h"

enum {
    MAX_INLINE_VIEW_BYTES = 12,
    /* A view array's data buffers follow its bitmap and views, and their sizes come last. */
    FIRST_VIEW_DATA = 2,
    N_OTHER_VIEW_BUFFERS = 3,
    UUID_TEXT_BYTES = 36,
};

struct arrow_string_view {
    int32_t size, prefix, buffer, offset; /* a short string takes the place of the last three */
};

gpuc_status arrow_check_elements(const struct ArrowArray *array, enum arrow_storage storage,
                                 int64_t length, gpuc_error *err)
{
    int n_buffers = storage == STORED_WITH_OFFSETS || storage == STORED_AS_VIEWS ? 3 : 2;
    if (!array || array->offset < 0 || array->length < length || array->n_buffers < n_buffers ||
        (length && !array->buffers[1]))
        return FAIL(err, GPUC_E_INVALID, "the Arrow array does not match its schema");
    return GPUC_OK;
}

static const char *locate(const struct ArrowArray *array, int64_t index, size_t width_bytes)
{
    return (const char *)array->buffers[1] + (size_t)(array->offset + index) * width_bytes;
}

int64_t arrow_read_integer(gpuc_type type, const struct ArrowArray *array, int64_t index)
{
    size_t width_bytes = gpuc_type_size(type), spare_bits = 64 - 8 * width_bytes;
    uint64_t bits = 0;
    memcpy(&bits, locate(array, index, width_bytes), width_bytes);
    return type >= GPUC_U8 ? (int64_t)bits : (int64_t)(bits << spare_bits) >> spare_bits;
}

/* A date is the day that the time falls in. A timestamp is the nearest, and a tie goes to even. */
static int64_t round_time(const struct arrow_element *element, int64_t number)
{
    int64_t factor = element->factor, below = number / factor, rest = number % factor;
    if (rest < 0) {
        below--;
        rest += factor;
    }
    bool is_above_nearer = 2 * rest > factor || (2 * rest == factor && below % 2);
    return below + (element->type != GPUC_DATE && is_above_nearer);
}

static gpuc_status read_time(const struct arrow_element *element, int64_t number, void *out,
                             gpuc_error *err)
{
    bool is_date = element->type == GPUC_DATE;
    const char *unit = is_date ? "days" : "microseconds";
    int64_t converted = number / element->factor;
    if (element->storage == STORED_IN_FINER_UNITS && number % element->factor) {
        if (!element->rounds)
            return FAIL(err, GPUC_E_VALUE,
                        "%" PRId64
                        " %s is not a whole number of %s; GPUC_ARROW_ROUND_TIMES rounds it",
                        number, is_date ? "ms" : "ns", unit);
        converted = round_time(element, number);
    }
    if (element->storage == STORED_IN_COARSER_UNITS
            ? __builtin_mul_overflow(number, element->factor, &converted)
            : is_date && converted != (int32_t)converted)
        return FAIL(err, GPUC_E_VALUE, "%" PRId64 " is too %s to count in %s", number,
                    element->type == GPUC_DURATION ? "long" : "far from 1970", unit);
    memcpy(out, &converted, gpuc_type_size(element->type));
    return GPUC_OK;
}

static gpuc_status read_decimal(const struct arrow_element *element, const void *bytes, void *out,
                                gpuc_error *err)
{
    if (element->type == GPUC_F64)
        *(double *)out = arrow_decimal_value(bytes, element->width_bytes, element->factor);
    else if (!arrow_decimal_resize(bytes, element->width_bytes, out))
        return FAIL(err, GPUC_E_VALUE, "a decimal has more than the %d digits of its type",
                    element->precision);
    return GPUC_OK;
}

/* These two give NULL for a string that cannot be where it is said to be. */
static const char *find_by_offsets(const struct ArrowArray *array, int64_t index, int width_bytes,
                                   int64_t *size)
{
    gpuc_type type = width_bytes == sizeof(int32_t) ? GPUC_I32 : GPUC_I64;
    int64_t start = arrow_read_integer(type, array, index);
    int64_t end = arrow_read_integer(type, array, index + 1);
    if (start < 0 || end < start || end > arrow_read_integer(type, array, array->length))
        return NULL;
    *size = end - start;
    if (!array->buffers[2])
        return *size ? NULL : "";
    return (const char *)array->buffers[2] + start;
}

static const char *find_by_view(const struct ArrowArray *array, int64_t index, int64_t *size)
{
    const char *stored = locate(array, index, sizeof(struct arrow_string_view));
    struct arrow_string_view view;
    memcpy(&view, stored, sizeof(view));
    *size = view.size;
    if (view.size <= MAX_INLINE_VIEW_BYTES)
        return view.size < 0 ? NULL : stored + sizeof(view.size);
    const int64_t *buffer_sizes = array->buffers[array->n_buffers - 1];
    if (view.buffer < 0 || view.buffer >= array->n_buffers - N_OTHER_VIEW_BUFFERS ||
        view.offset < 0 || view.offset + *size > buffer_sizes[view.buffer])
        return NULL;
    return (const char *)array->buffers[FIRST_VIEW_DATA + view.buffer] + view.offset;
}

static const char *spell_uuid(const char *stored, char text[UUID_TEXT_BYTES], int64_t *size)
{
    static const char digits[] = "0123456789abcdef";
    char *out = text;
    for (int i = 0; i < UUID_BYTES; i++) {
        if (i == 4 || i == 6 || i == 8 || i == 10)
            *out++ = '-';
        *out++ = digits[(uint8_t)stored[i] >> 4];
        *out++ = digits[stored[i] & 0xF];
    }
    *size = UUID_TEXT_BYTES;
    return text;
}

static const char *find_string(const struct arrow_element *element, const struct ArrowArray *array,
                               int64_t index, char scratch[UUID_TEXT_BYTES], int64_t *size)
{
    switch (element->storage) {
    case STORED_AS_VIEWS:
        return find_by_view(array, index, size);
    case STORED_IN_FIXED_SIZE:
        *size = element->width_bytes;
        return locate(array, index, (size_t)element->width_bytes);
    case STORED_AS_UUID:
        return spell_uuid(locate(array, index, UUID_BYTES), scratch, size);
    default:
        return find_by_offsets(array, index, element->width_bytes, size);
    }
}

static gpuc_status read_string(const struct arrow_element *element, const struct ArrowArray *array,
                               int64_t index, struct dictionary_builder *strings, int32_t *code,
                               gpuc_error *err)
{
    int64_t size;
    char scratch[UUID_TEXT_BYTES];
    const char *bytes = find_string(element, array, index, scratch, &size);
    if (!bytes)
        return FAIL(err, GPUC_E_INVALID, "a string lies outside its buffer");
    /* Parquet's intervals come as 12 bytes, which their zeros would make valid UTF-8. */
    bool is_record = element->storage == STORED_IN_FIXED_SIZE && memchr(bytes, 0, (size_t)size);
    if (element->is_binary && (is_record || !bytes_are_utf8(bytes, size)))
        return FAIL(err, GPUC_E_TYPE, "gpuc has no type for binary data that is not UTF-8 text");
    gpuc_status status = dictionary_enter(strings, bytes, (size_t)size, code);
    if (status == GPUC_E_LIMIT)
        return FAIL(err, status, "there are more than %d distinct strings", INT32_MAX);
    return status == GPUC_OK ? GPUC_OK : FAIL_MEMORY(err);
}

gpuc_status arrow_read_element(const struct arrow_element *element, const struct ArrowArray *array,
                               int64_t index, struct dictionary_builder *strings, void *out,
                               gpuc_error *err)
{
    switch (element->storage) {
    case STORED_AS_IS: {
        size_t width_bytes = gpuc_type_size(element->type);
        memcpy(out, locate(array, index, width_bytes), width_bytes);
        return GPUC_OK;
    }
    case STORED_AS_BITS:
        *(uint8_t *)out = arrow_bit(array->buffers[1], array->offset + index);
        return GPUC_OK;
    case STORED_IN_COARSER_UNITS:
    case STORED_IN_FINER_UNITS:
        return read_time(
            element, arrow_read_integer(element->width_bytes ? GPUC_I32 : GPUC_I64, array, index),
            out, err);
    case STORED_AS_DECIMAL:
        return read_decimal(element, locate(array, index, (size_t)element->width_bytes), out, err);
    default:
        return read_string(element, array, index, strings, out, err);
    }
}
