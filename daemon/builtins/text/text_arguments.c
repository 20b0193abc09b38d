#include "builtins/text/text_arguments.h"

#include "tensor/literal.h"

struct text_argument object_to_text(struct graph *g, struct object object, const char *what)
{
    object = object_sole(object);
    if (object.kind == OBJECT_STRING)
        return text_constant(object.string);
    const struct dtype dtype = object_dtype(g, object, what);
    const bool is_empty_list = object.kind == OBJECT_LIST && object.list.count == 0;
    if (dtype.id != TYPE_STR && dtype.id != TYPE_NONE && !is_empty_list)
        graph_fail(g, E_TYPE, "%s needs str, not %s; convert it with cast(x, str)", what,
                   dtype_name(dtype).text);
    return text_column(object_to_tensor_as(g, object, dtype_of(TYPE_STR), what));
}

struct text_argument call_text(struct graph *g, const struct builtin_call *call, int index)
{
    return object_to_text(g, call->args[index], call->builtin->name);
}
