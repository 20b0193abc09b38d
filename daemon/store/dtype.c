#include "store/dtype.h"

#include <stdio.h>

size_t dtype_size(struct dtype dtype)
{
    size_t size_bytes = 0;
    for (int plane = 0; plane < dtype_plane_count(dtype); plane++)
        size_bytes += type_size(dtype_plane_type(dtype, plane));
    return size_bytes;
}

struct dtype_name dtype_name(struct dtype dtype)
{
    struct dtype_name name;
    if (dtype.id == TYPE_DECIMAL)
        snprintf(name.text, sizeof(name.text), "decimal(%d, %d)", dtype.precision, dtype.scale);
    else
        snprintf(name.text, sizeof(name.text), "%s", type_name(dtype.id));
    return name;
}
