#include "tensor/statistic.h"

#include "tensor/cast.h"
#include "tensor/promote.h"

struct tensor statistic_input(struct graph *g, struct tensor x, const char *what)
{
    if (x.dtype.id == TYPE_DECIMAL || x.dtype.id == TYPE_DURATION)
        return tensor_cast(g, x, dtype_of(x.dtype.id == TYPE_DECIMAL ? TYPE_F64 : TYPE_I64), false);
    tensor_require_plain(g, x, what);
    return x;
}

struct tensor statistic_output(struct graph *g, struct tensor result, struct dtype dtype)
{
    return dtype.id == TYPE_DURATION ? duration_of_microseconds(g, result) : result;
}
