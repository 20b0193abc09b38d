/* Searching within texts. Patterns are plain bytes, and each distinct text is searched once. */
#include <string.h>

#include "builtins/families.h"
#include "builtins/math/operands.h"
#include "tensor/convert.h"
#include "tensor/texts.h"

enum place {
    ANYWHERE,
    AT_START,
};

static bool matches(struct text_span text, struct text_span pattern, enum place place)
{
    if (pattern.length == 0 || pattern.length > text.length)
        return pattern.length == 0;
    size_t searched = place == AT_START ? pattern.length : text.length;
    return memmem(text.bytes, searched, pattern.bytes, pattern.length) != NULL;
}

static struct object trace_search(struct graph *g, const struct builtin_call *call)
{
    enum type type = call_type(g, call, 1, TYPE_STR);
    if (type != TYPE_STR)
        graph_fail(g, E_TYPE, "%s needs str, not %s", call->builtin->name, type_name(type));
    const char *bytes = object_to_string(g, call->args[1], "", "the pattern");
    struct text_span pattern = {bytes, strlen(bytes)};
    struct operands operands = call_operands(g, call, 1, type);
    struct tensor x = operands.tensors[0];
    bool *found = texts_new_table(g, &x, TYPE_BOOL);
    for (int32_t code = 0; code < x.dictionary->kept->facts.count; code++)
        found[code] = matches(texts_at(x.dictionary, code), pattern, call->builtin->variant);
    return operands_result(g, &operands, texts_look_up(g, x, TYPE_BOOL, found));
}

const struct builtin text_builtins[] = {
    {"contains", "x, pattern", trace_search, ANYWHERE},
    {"starts_with", "x, prefix", trace_search, AT_START},
    {0},
};
