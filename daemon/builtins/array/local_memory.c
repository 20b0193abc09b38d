/* local(n): the size of the local memory that a user's kernel gets for one of its parameters. */
#include <inttypes.h>

#include "builtins/families.h"
#include "tensor/convert.h"

static struct object trace_local(struct graph *g, const struct builtin_call *call)
{
    int64_t count = object_to_integer(g, call->args[0], "local's n");
    if (count < 1 || count > INT32_MAX)
        graph_fail(g, E_INVALID, "local's n must be from 1 to %d, not %" PRId64, INT32_MAX, count);
    return (struct object){.kind = OBJECT_LOCAL, .integer = count};
}

const struct builtin local_memory_builtins[] = {
    {"local", "n", trace_local},
    {0},
};
