/* The functions of text. tensor/text/functions.h has their meanings. */
#include "builtins/families.h"
#include "builtins/text/text_arguments.h"
#include "tensor/convert.h"
#include "tensor/literal.h"

static struct tensor call_integers(struct graph *g, const struct builtin_call *call, int index,
                                   const char *name)
{
    const char *what = graph_printf(g, "%s's %s", call->builtin->name, name);
    const struct dtype dtype = object_dtype(g, call->args[index], what);
    if (dtype.id != TYPE_NONE && !type_is_integer(dtype.id))
        graph_fail(g, E_TYPE, "%s must be an integer, not %s", what, dtype_name(dtype).text);
    return object_to_tensor_as(g, call->args[index], dtype_of(TYPE_I64), what);
}

static struct object trace_length(struct graph *g, const struct builtin_call *call)
{
    return object_tensor(text_length(g, call_text(g, call, 0)));
}

static struct object trace_position(struct graph *g, const struct builtin_call *call)
{
    const struct text_argument x = call_text(g, call, 0);
    return object_tensor(text_position(g, x, call_text(g, call, 1)));
}

static struct object trace_contains(struct graph *g, const struct builtin_call *call)
{
    const struct text_argument x = call_text(g, call, 0);
    return object_tensor(text_contains(g, x, call_text(g, call, 1)));
}

static struct object trace_affix(struct graph *g, const struct builtin_call *call)
{
    const struct text_argument x = call_text(g, call, 0);
    return object_tensor(text_has_affix(g, x, call_text(g, call, 1), call->builtin->variant));
}

static struct object trace_like(struct graph *g, const struct builtin_call *call)
{
    const struct text_argument x = call_text(g, call, 0), pattern = call_text(g, call, 1);
    const char *escape = object_to_string(g, call->args[2], "", "the escape");
    const bool ignores_case = call->builtin->variant;
    return object_tensor((ignores_case ? text_ilike : text_like)(g, x, pattern, escape));
}

static struct object trace_case(struct graph *g, const struct builtin_call *call)
{
    return object_tensor(text_in_case(g, call_text(g, call, 0), call->builtin->variant));
}

static struct object trace_trim(struct graph *g, const struct builtin_call *call)
{
    const struct text_argument x = call_text(g, call, 0);
    const struct text_argument characters =
        call->args[1].kind == OBJECT_ABSENT ? text_constant(TEXT_SPACES) : call_text(g, call, 1);
    return object_tensor(text_trim(g, x, characters, call->builtin->variant));
}

static struct object trace_substring(struct graph *g, const struct builtin_call *call)
{
    const struct text_argument x = call_text(g, call, 0);
    const struct tensor start = call_integers(g, call, 1, "start");
    if (call->args[2].kind == OBJECT_ABSENT)
        return object_tensor(text_substring(g, x, start, NULL));
    const struct tensor length = call_integers(g, call, 2, "length");
    return object_tensor(text_substring(g, x, start, &length));
}

static struct object trace_split_part(struct graph *g, const struct builtin_call *call)
{
    const struct text_argument x = call_text(g, call, 0), delimiter = call_text(g, call, 1);
    return object_tensor(text_split_part(g, x, delimiter, call_integers(g, call, 2, "index")));
}

static struct object trace_replace(struct graph *g, const struct builtin_call *call)
{
    const struct text_argument x = call_text(g, call, 0), old = call_text(g, call, 1);
    return object_tensor(text_replace(g, x, old, call_text(g, call, 2)));
}

static struct text_argument as_text(struct graph *g, struct object object, const char *what)
{
    const enum type type = object_dtype(g, object, what).id;
    if (type == TYPE_STR || type == TYPE_NONE)
        return object_to_text(g, object, what);
    return text_column(text_format(g, object_to_tensor(g, object, what)));
}

static struct object trace_concat(struct graph *g, const struct builtin_call *call)
{
    struct text_argument *parts = GRAPH_NEW(g, struct text_argument, 1 + call->n_extra);
    for (int i = 0; i <= call->n_extra; i++)
        parts[i] = as_text(g, i == 0 ? call->args[0] : call->extra[i - 1], call->builtin->name);
    return object_tensor(text_concat(g, parts, 1 + call->n_extra));
}

static struct object trace_strftime(struct graph *g, const struct builtin_call *call)
{
    const struct dtype dtype = object_dtype(g, call->args[0], "strftime");
    if (!type_is_time(dtype.id) && dtype.id != TYPE_NONE)
        graph_fail(g, E_TYPE, "strftime needs a date or a timestamp, not %s",
                   dtype_name(dtype).text);
    const struct tensor x = object_to_tensor_as(
        g, call->args[0], dtype.id == TYPE_NONE ? dtype_of(TYPE_DATE) : dtype, "strftime");
    return object_tensor(text_strftime(g, x, object_to_string(g, call->args[1], "", "the format")));
}

static struct object trace_strptime(struct graph *g, const struct builtin_call *call)
{
    const struct text_argument x = call_text(g, call, 0);
    const char *format = object_to_string(g, call->args[1], "", "the format");
    const bool safe = object_to_bool(g, call->args[2], true, "strptime's safe");
    return object_tensor(text_strptime(g, x, format, safe));
}

const struct builtin text_builtins[] = {
    {"length", "x", trace_length},
    {"position", "x, part", trace_position},
    {"contains", "x, pattern", trace_contains},
    {"starts_with", "x, prefix", trace_affix, TEXT_AT_START},
    {"ends_with", "x, suffix", trace_affix, TEXT_AT_END},
    {"like", "x, pattern, escape=", trace_like, false},
    {"ilike", "x, pattern, escape=", trace_like, true},
    {"lower", "x", trace_case, LOWER_CASE},
    {"upper", "x", trace_case, UPPER_CASE},
    {"trim", "x, characters=", trace_trim, TEXT_AT_START | TEXT_AT_END},
    {"ltrim", "x, characters=", trace_trim, TEXT_AT_START},
    {"rtrim", "x, characters=", trace_trim, TEXT_AT_END},
    {"substring", "x, start, length=", trace_substring},
    {"split_part", "x, delimiter, index", trace_split_part},
    {"replace", "x, old, new", trace_replace},
    {"concat_text", "x, *", trace_concat},
    {"strftime", "x, format", trace_strftime},
    {"strptime", "x, format, safe=", trace_strptime},
    {0},
};
