/* Upper and lower case, by Unicode's simple mappings from one character to one. */
#include <string.h>
#include <utf8proc.h>

#include "tensor/text/points.h"

/* As kernels/text/settings.h describes. Blocks without a change share the first, of zeros. Only the
 * loop thread uses these, and it fills each once. */
static struct case_table {
    int32_t count, words[CASE_BLOCKS + (1 + CASE_BLOCKS) * CASE_BLOCK_CHARS];
} tables[2];

static const struct case_table *case_table_for(enum letter_case wanted)
{
    struct case_table *table = &tables[wanted];
    if (table->count > 0)
        return table;
    table->count = CASE_BLOCKS + CASE_BLOCK_CHARS;
    for (int32_t block = 0; block < CASE_BLOCKS; block++) {
        bool has_change = false;
        for (int32_t i = 0; i < CASE_BLOCK_CHARS; i++) {
            int32_t code = block * CASE_BLOCK_CHARS + i;
            int32_t changed =
                wanted == LOWER_CASE ? utf8proc_tolower(code) : utf8proc_toupper(code);
            table->words[table->count + i] = changed - code;
            has_change |= changed != code;
        }
        table->words[block] = has_change ? table->count : CASE_BLOCKS;
        table->count += has_change ? CASE_BLOCK_CHARS : 0;
    }
    return table;
}

struct tensor text_in_case(struct graph *g, struct text_argument x, enum letter_case wanted)
{
    const struct case_table *table = case_table_for(wanted);
    return text_apply(g, (struct text_function){TEXT_CASE, wanted == LOWER_CASE ? 'A' : 'a',
                                                text_table(g, table->words, table->count),
                                                .n_texts = 1, .texts = {x}});
}

/* A constant pattern stays one, which text_like can take apart. */
static const char *lower_constant(struct graph *g, const char *text)
{
    const size_t length = strlen(text);
    utf8proc_uint8_t *lower = GRAPH_NEW(g, utf8proc_uint8_t, 2 * length + 1), *end = lower;
    for (size_t at = 0; at < length;) {
        int32_t code;
        utf8proc_ssize_t n_read = utf8proc_iterate((const utf8proc_uint8_t *)text + at,
                                                   (utf8proc_ssize_t)(length - at), &code);
        if (n_read < 0)
            graph_fail(g, E_VALUE, "a pattern is not UTF-8");
        at += (size_t)n_read;
        end += utf8proc_encode_char(utf8proc_tolower(code), end);
    }
    return (const char *)lower;
}

struct tensor text_ilike(struct graph *g, struct text_argument x, struct text_argument pattern,
                         const char *escape)
{
    pattern = text_limit_pattern(g, pattern, "a pattern");
    pattern = pattern.constant ? text_constant(lower_constant(g, pattern.constant))
                               : text_column(text_in_case(g, pattern, LOWER_CASE));
    return text_like(g, text_column(text_in_case(g, x, LOWER_CASE)), pattern, escape);
}
