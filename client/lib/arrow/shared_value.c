#include "shared_value.h"

#include <stdlib.h>

struct shared_value *shared_value_ref(struct shared_value *shared)
{
    shared->n_references++;
    return shared;
}

void shared_value_unref(struct shared_value *shared)
{
    if (!shared || --shared->n_references)
        return;
    gpuc_value_free(shared->value);
    free(shared);
}

int64_t export_text_bytes(const gpuc_array *array)
{
    const int32_t *codes = array->data;
    const int64_t *offsets = array->dictionary.offsets;
    int64_t size_bytes = 0, count = gpuc_array_count(array);
    for (int64_t i = 0; i < count; i++)
        if (gpuc_array_is_valid(array, i))
            size_bytes += offsets[codes[i] + 1] - offsets[codes[i]];
    return size_bytes;
}
