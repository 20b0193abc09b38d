/* The functions of regular expressions. */
#include "builtins/families.h"
#include "builtins/text/text_arguments.h"
#include "tensor/convert.h"

static const char *call_options(struct graph *g, const struct builtin_call *call)
{
    return object_to_string(g, call_argument(call, "options"), "", "the options");
}

static struct object trace_matches(struct graph *g, const struct builtin_call *call)
{
    const struct text_argument x = call_text(g, call, 0), pattern = call_text(g, call, 1);
    return object_tensor(text_regexp_matches(g, x, pattern, call_options(g, call)));
}

static struct object trace_extract(struct graph *g, const struct builtin_call *call)
{
    const struct text_argument x = call_text(g, call, 0), pattern = call_text(g, call, 1);
    const int64_t group =
        object_is_given(call->args[2]) ? object_to_integer(g, call->args[2], "the group") : 0;
    return object_tensor(text_regexp_extract(g, x, pattern, group, call_options(g, call)));
}

static struct object trace_replace(struct graph *g, const struct builtin_call *call)
{
    const struct text_argument x = call_text(g, call, 0), pattern = call_text(g, call, 1);
    const struct text_argument replacement = call_text(g, call, 2);
    return object_tensor(text_regexp_replace(g, x, pattern, replacement, call_options(g, call)));
}

const struct builtin regexp_builtins[] = {
    {"regexp_matches", "x, pattern, options=", trace_matches},
    {"regexp_extract", "x, pattern, group=, options=", trace_extract},
    {"regexp_replace", "x, pattern, replacement, options=", trace_replace},
    {0},
};
