/* The functions that cut text or put it together. */
#include "tensor/text/points.h"

const char TEXT_SPACES[] = " \u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008"
                           "\u2009\u200a\u202f\u205f\u3000";

struct tensor text_substring(struct graph *g, struct text_argument x, struct tensor start,
                             const struct tensor *count)
{
    struct text_function function = {TEXT_SUBSTRING, count ? 0 : TEXT_AT_END,
                                     .n_texts = 1,   .n_numbers = 1,
                                     .texts = {x},   .numbers = {start}};
    if (count)
        function.numbers[function.n_numbers++] = *count;
    return text_apply(g, function);
}

struct tensor text_trim(struct graph *g, struct text_argument x, struct text_argument characters,
                        int sides)
{
    characters = text_limit_pattern(g, characters, "the characters to trim");
    return text_apply(
        g, (struct text_function){TEXT_TRIM, sides, .n_texts = 2, .texts = {x, characters}});
}

struct tensor text_split_part(struct graph *g, struct text_argument x,
                              struct text_argument delimiter, struct tensor index)
{
    return text_apply(g, (struct text_function){TEXT_SPLIT_PART, .n_texts = 2, .n_numbers = 1,
                                                .texts = {x, delimiter}, .numbers = {index}});
}

struct tensor text_replace(struct graph *g, struct text_argument x, struct text_argument old,
                           struct text_argument replacement)
{
    return text_apply(
        g, (struct text_function){TEXT_REPLACE, .n_texts = 3, .texts = {x, old, replacement}});
}

/* A routine joins three, so more make a tree. */
struct tensor text_concat(struct graph *g, const struct text_argument *parts, int count)
{
    struct text_function function = {TEXT_CONCAT, .reads_null_as_empty = true};
    int branch = 1;
    while (branch * TEXT_OPERANDS < count)
        branch *= TEXT_OPERANDS;
    while (count > 0) {
        int n_taken = MAX(MIN(branch, count - (TEXT_OPERANDS - 1 - function.n_texts)), 1);
        function.texts[function.n_texts++] =
            n_taken == 1 ? *parts : text_column(text_concat(g, parts, n_taken));
        parts += n_taken;
        count -= n_taken;
    }
    return text_apply(g, function);
}
