/* The functions that measure text or look into it. */
#include <string.h>

#include "tensor/filter.h"
#include "tensor/text/points.h"

static const char ENDS_IN_ESCAPE[] = "a pattern ends in its escape character";

struct tensor text_length(struct graph *g, struct text_argument x)
{
    return text_apply_number(g, (struct text_function){TEXT_LENGTH, .n_texts = 1, .texts = {x}},
                             TYPE_I64);
}

struct tensor text_position(struct graph *g, struct text_argument x, struct text_argument part)
{
    return text_apply_number(
        g, (struct text_function){TEXT_POSITION, .n_texts = 2, .texts = {x, part}}, TYPE_I64);
}

struct tensor text_contains(struct graph *g, struct text_argument x, struct text_argument part)
{
    return text_apply_number(
        g, (struct text_function){TEXT_CONTAINS, .n_texts = 2, .texts = {x, part}}, TYPE_BOOL);
}

struct tensor text_has_affix(struct graph *g, struct text_argument x, struct text_argument affix,
                             enum text_side side)
{
    return text_apply_number(
        g, (struct text_function){TEXT_AFFIX, (int)side, .n_texts = 2, .texts = {x, affix}},
        TYPE_BOOL);
}

/* A pattern's text between its `%` signs, without escapes. */
struct pattern_pieces {
    char *text;
    int32_t *ends;
    int count;
    bool has_underscore;
};

static struct pattern_pieces split_pattern(struct graph *g, const char *pattern, int escape)
{
    size_t room = strlen(pattern) + 1;
    struct pattern_pieces pieces = {GRAPH_NEW(g, char, room), GRAPH_NEW(g, int32_t, room)};
    int32_t length = 0;
    for (const char *at = pattern; *at; at++) {
        bool is_escaped = *at == escape;
        if (is_escaped && !*++at)
            graph_fail(g, E_VALUE, "%s", ENDS_IN_ESCAPE);
        pieces.has_underscore |= *at == '_' && !is_escaped;
        if (*at == '%' && !is_escaped)
            pieces.ends[pieces.count++] = length;
        else
            pieces.text[length++] = *at;
    }
    pieces.ends[pieces.count++] = length;
    return pieces;
}

static struct tensor like_columns(struct graph *g, struct text_function function)
{
    const struct text_points points = text_points_of(g, function);
    struct node **results =
        node_text_numbers(g, &points.call, (enum type[]){TYPE_BOOL, TYPE_BOOL}, 2);
    struct tensor matches = text_points_spread(g, &points, results[0]);
    struct node *bad = tensor_data(text_points_spread(g, &points, results[1]));
    matches.planes[0] =
        node_check(g, tensor_data(matches), node_both(g, bad, tensor_live(g, matches)), E_VALUE,
                   ENDS_IN_ESCAPE);
    return matches;
}

struct tensor text_like(struct graph *g, struct text_argument x, struct text_argument pattern,
                        const char *escape)
{
    if (strlen(escape) > 1)
        graph_fail(g, E_INVALID, "the escape must be one ASCII character, not \"%s\"", escape);
    pattern = text_limit_pattern(g, pattern, "a pattern");
    struct text_function function = {TEXT_LIKE, *escape ? *escape : -1, .n_texts = 2,
                                     .texts = {x, pattern}};
    if (!pattern.constant)
        return *escape ? like_columns(g, function) : text_apply_number(g, function, TYPE_BOOL);
    struct pattern_pieces pieces = split_pattern(g, pattern.constant, *escape);
    if (pieces.count > 1 && !pieces.has_underscore)
        function = (struct text_function){TEXT_PIECES, pieces.count,
                                          text_table(g, pieces.ends, pieces.count), .n_texts = 2,
                                          .texts = {x, text_constant(pieces.text)}};
    return text_apply_number(g, function, TYPE_BOOL);
}
