#include "formats/array/bundle.h"

#include <stdlib.h>

#include "formats/utf8.h"

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const gpuc_array *)a)->name, ((const gpuc_array *)b)->name);
}

gpuc_status bundle_sort(gpuc_array *arrays, size_t count, struct failure *err)
{
    qsort(arrays, count, sizeof(*arrays), compare_names);
    for (size_t i = 1; i < count; i++)
        if (compare_names(&arrays[i - 1], &arrays[i]) == 0)
            return FAIL(err, GPUC_E_INVALID, "two tensors are named '%s'",
                        excerpt(span_of(arrays[i].name)).text);
    return GPUC_OK;
}
