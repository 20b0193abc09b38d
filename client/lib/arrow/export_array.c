/* The Arrow array of a value. It points into the value, except for bools, bf16 and strings without
 * their dictionary. Only elements are null, never the lists around them. */
#include <stdlib.h>
#include <string.h>

#include "export_array.h"

enum {
    VALIDITY,
    DATA, /* or the offsets of strings */
    TEXT,
    MAX_BUFFERS
};

/* An ArrowArray's private_data. */
struct array_private {
    struct shared_value *shared;
    const void *buffers[MAX_BUFFERS];
    void *made[MAX_BUFFERS];
    struct ArrowArray dictionary;
    struct ArrowArray **pointers;
    struct ArrowArray children[];
};

static void release_array(struct ArrowArray *array)
{
    struct array_private *owned = array->private_data;
    for (int64_t i = 0; i < array->n_children; i++)
        ARROW_RELEASE(&owned->children[i]);
    ARROW_RELEASE(&owned->dictionary);
    for (int i = 0; i < MAX_BUFFERS; i++)
        free(owned->made[i]);
    shared_value_unref(owned->shared);
    free(owned->pointers);
    free(owned);
    array->release = NULL;
}

/* The children start out released. After a failure `out` may need releasing. */
static struct array_private *begin(struct shared_value *shared, struct ArrowArray *out,
                                   int64_t length, int n_buffers, size_t n_children)
{
    struct array_private *owned = calloc(1, sizeof(*owned) + n_children * sizeof(*owned->children));
    if (!owned)
        return NULL;
    owned->shared = shared_value_ref(shared);
    owned->pointers = calloc(n_children + 1, sizeof(*owned->pointers));
    *out = (struct ArrowArray){length,
                               .n_buffers = n_buffers,
                               .n_children = (int64_t)n_children,
                               .buffers = owned->buffers,
                               .children = owned->pointers,
                               .release = release_array,
                               .private_data = owned};
    if (!owned->pointers)
        return NULL;
    for (size_t i = 0; i < n_children; i++)
        owned->pointers[i] = &owned->children[i];
    return owned;
}

/* Zeroed, with an item to spare: the last offset, or a partly used byte. */
static void *make_buffer(struct array_private *owned, int which, int64_t count, size_t width_bytes)
{
    owned->made[which] = calloc((size_t)count + 1, width_bytes);
    owned->buffers[which] = owned->made[which];
    return owned->made[which];
}

static bool fill_validity(struct array_private *owned, const gpuc_array *array,
                          struct ArrowArray *out)
{
    for (int64_t i = 0; array->validity && i < out->length; i++)
        out->null_count += !gpuc_array_is_valid(array, i);
    if (out->null_count == 0)
        return true;
    owned->buffers[VALIDITY] = array->validity + array->validity_offset / 8;
    if (array->validity_offset % 8 == 0)
        return true;
    uint8_t *bits = make_buffer(owned, VALIDITY, out->length / 8, 1);
    for (int64_t i = 0; bits && i < out->length; i++)
        bits[i / 8] |= (uint8_t)(gpuc_array_is_valid(array, i) << i % 8);
    return bits;
}

static bool pack_bools(struct array_private *owned, const uint8_t *bools, int64_t count)
{
    uint8_t *bits = make_buffer(owned, DATA, count / 8, 1);
    for (int64_t i = 0; bits && i < count; i++)
        bits[i / 8] |= (uint8_t)((bools[i] != 0) << i % 8);
    return bits;
}

static bool widen_bf16(struct array_private *owned, const uint16_t *halves, int64_t count)
{
    uint32_t *floats = make_buffer(owned, DATA, count, sizeof(*floats));
    for (int64_t i = 0; floats && i < count; i++)
        floats[i] = (uint32_t)halves[i] << 16;
    return floats;
}

static bool spell_out(struct array_private *owned, const gpuc_array *array, struct ArrowArray *out)
{
    int64_t text_bytes = export_text_bytes(array), end = 0;
    size_t offset_bytes = text_bytes > INT32_MAX ? sizeof(int64_t) : sizeof(int32_t);
    char *offsets = make_buffer(owned, DATA, out->length, offset_bytes);
    char *text = make_buffer(owned, TEXT, text_bytes, 1);
    if (!offsets || !text)
        return false;
    for (int64_t i = 0; i < out->length; i++) {
        if (text_bytes && gpuc_array_is_valid(array, i)) {
            const int64_t *bounds = array->dictionary.offsets + ((const int32_t *)array->data)[i];
            memcpy(text + end, array->dictionary.bytes + bounds[0],
                   (size_t)(bounds[1] - bounds[0]));
            end += bounds[1] - bounds[0];
        }
        memcpy(offsets + (size_t)(i + 1) * offset_bytes, &end, offset_bytes);
    }
    out->n_buffers = MAX_BUFFERS;
    return true;
}

static bool share_dictionary(struct array_private *owned, const gpuc_dictionary *strings,
                             struct ArrowArray *out)
{
    static const int64_t no_offsets[] = {0};
    out->dictionary = &owned->dictionary;
    struct array_private *entries =
        begin(owned->shared, out->dictionary, strings->count, MAX_BUFFERS, 0);
    if (!entries)
        return false;
    entries->buffers[DATA] = strings->count ? strings->offsets : no_offsets;
    entries->buffers[TEXT] = strings->bytes;
    return true;
}

static bool fill_elements(struct shared_value *shared, const gpuc_array *array,
                          struct ArrowArray *out)
{
    struct array_private *owned = begin(shared, out, gpuc_array_count(array), DATA + 1, 0);
    if (!owned || !fill_validity(owned, array, out))
        return false;
    owned->buffers[DATA] = array->data;
    switch (array->type) {
    case GPUC_BOOL:
        return pack_bools(owned, array->data, out->length);
    case GPUC_BF16:
        return widen_bf16(owned, array->data, out->length);
    case GPUC_STR:
        return shared->keeps_dictionaries ? share_dictionary(owned, &array->dictionary, out)
                                          : spell_out(owned, array, out);
    default:
        return true;
    }
}

static bool fill_array(struct shared_value *shared, const gpuc_array *array, struct ArrowArray *out)
{
    int64_t length = 1;
    for (int axis = 0; axis < array->rank - 1; axis++) {
        length *= array->shape[axis];
        struct array_private *list = begin(shared, out, length, VALIDITY + 1, 1);
        if (!list)
            return false;
        out = list->children;
    }
    return fill_elements(shared, array, out);
}

static bool fill_table(struct shared_value *shared, struct ArrowArray *out)
{
    const gpuc_value *table = shared->value;
    int64_t n_rows = table->n_arrays ? table->arrays->shape[0] : 0;
    struct array_private *owned = begin(shared, out, n_rows, VALIDITY + 1, table->n_arrays);
    for (size_t i = 0; owned && i < table->n_arrays; i++)
        if (!fill_array(shared, &table->arrays[i], &owned->children[i]))
            return false;
    return owned;
}

bool export_array(struct shared_value *shared, struct ArrowArray *out)
{
    out->release = NULL;
    bool succeeded = shared->value->kind == GPUC_TABLE
                         ? fill_table(shared, out)
                         : fill_array(shared, shared->value->arrays, out);
    if (!succeeded)
        ARROW_RELEASE(out);
    return succeeded;
}
