#include "list.h"

#include <inttypes.h>
#include <string.h>

enum {
    OFFSETS = 1,
    VIEW_SIZES = 2
};

gpuc_status arrow_list_check(const struct arrow_list *list, const struct ArrowArray *array,
                             int64_t length, gpuc_error *err)
{
    int last = list->is_view ? VIEW_SIZES : list->offset_type ? OFFSETS : 0;
    if (!array || array->offset < 0 || array->length < length || array->n_buffers <= last ||
        array->n_children != 1 || !array->children[0] ||
        (last && length && (!array->buffers[OFFSETS] || !array->buffers[last])))
        return FAIL(err, GPUC_E_INVALID, "the Arrow array does not match its schema");
    return GPUC_OK;
}

static int64_t read_offset(const struct arrow_list *list, const char *buffer, int64_t index)
{
    int32_t narrow;
    int64_t wide;
    if (list->offset_type == GPUC_I32) {
        memcpy(&narrow, buffer + (size_t)index * sizeof(narrow), sizeof(narrow));
        return narrow;
    }
    memcpy(&wide, buffer + (size_t)index * sizeof(wide), sizeof(wide));
    return wide;
}

struct arrow_range arrow_list_items(const struct arrow_list *list, const struct ArrowArray *array,
                                    int64_t index)
{
    index += array->offset;
    if (!list->offset_type)
        return (struct arrow_range){array->children[0], index * list->size, list->size};
    int64_t first = read_offset(list, array->buffers[OFFSETS], index);
    int64_t count;
    if (list->is_view)
        count = read_offset(list, array->buffers[VIEW_SIZES], index);
    else if (__builtin_sub_overflow(read_offset(list, array->buffers[OFFSETS], index + 1), first,
                                    &count))
        count = -1;
    return (struct arrow_range){array->children[0], first, count};
}

gpuc_status arrow_list_measure(struct arrow_type *type, int level, struct arrow_range range,
                               gpuc_error *err)
{
    struct arrow_list *list = &type->lists[level];
    TRY(arrow_list_check(list, range.array, range.first + range.count, err));
    for (int64_t i = range.first; i < range.first + range.count; i++) {
        if (arrow_is_null(range.array, i))
            continue;
        struct arrow_range items = arrow_list_items(list, range.array, i);
        if (items.first < 0 || items.count < 0 || items.array->length < items.first ||
            items.count > items.array->length - items.first)
            return FAIL(err, GPUC_E_INVALID, "a list lies outside its array");
        if (list->size == SIZE_UNSEEN)
            list->size = items.count;
        if (items.count != list->size)
            return FAIL(err, GPUC_E_TYPE,
                        "a list of %" PRId64 " follows a list of %" PRId64
                        ", and gpuc has no type for lists of different lengths",
                        items.count, list->size);
        if (level + 1 < type->n_measured)
            TRY(arrow_list_measure(type, level + 1, items, err));
    }
    return GPUC_OK;
}
