/* A script's life, and the parsers' handling of tokens, lists and identifiers. */
#include "lang/parser.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/task.h"

enum status parser_advance(struct script_parser *parser)
{
    parser->previous_end = parser->token.start + parser->token.length;
    return lexer_next(&parser->lexer, &parser->token);
}

bool parser_at(const struct script_parser *parser, const char *spelling)
{
    return token_is(&parser->token, spelling);
}

bool parser_at_name(const struct script_parser *parser, const char *name)
{
    return token_is_name(&parser->token, name);
}

enum status parser_skip_newlines(struct script_parser *parser)
{
    while (parser->token.kind == TOKEN_NEWLINE)
        TRY(parser_advance(parser));
    return OK;
}

int parser_offset(const struct script_parser *parser)
{
    return (int)(parser->token.start - parser->lexer.script->text);
}

void parser_report_expected(struct script_parser *parser, const char *expected)
{
    static const char *const unquoted[] = {
        [TOKEN_END] = "the end of the text",
        [TOKEN_NEWLINE] = "the end of the line",
        [TOKEN_STRING] = "a string",
    };
    const struct token *token = &parser->token;
    if (unquoted[token->kind])
        lexer_fail(&parser->lexer, E_SYNTAX, token->start, "expected %s, but found %s", expected,
                   unquoted[token->kind]);
    else
        lexer_fail(&parser->lexer, E_SYNTAX, token->start, "expected %s, but found %s'%.*s'",
                   expected, token->kind == TOKEN_KEYWORD ? "the keyword " : "",
                   MIN(token->length, MAX_QUOTED_BYTES), token->start);
}

enum status parser_expect(struct script_parser *parser, const char *spelling, const char *purpose)
{
    if (parser_at(parser, spelling))
        return parser_advance(parser);
    char expected[80];
    snprintf(expected, sizeof(expected), "'%s' %s", spelling, purpose);
    return FAIL_EXPECTED(parser, expected);
}

void *parser_alloc(struct script_parser *parser, size_t size_bytes)
{
    void *memory = arena_alloc(&parser->lexer.script->arena, size_bytes);
    if (!memory)
        (void)FAIL_MEMORY(parser->lexer.err);
    return memory;
}

enum status parser_append(struct script_parser *parser, struct parser_list *list, const void *item,
                          size_t size_bytes)
{
    if (list->count == list->capacity) {
        int capacity = MAX(2 * list->capacity, 1);
        void *items = parser_alloc(parser, (size_t)capacity * size_bytes);
        if (!items)
            return E_MEMORY;
        if (list->items)
            memcpy(items, list->items, (size_t)list->count * size_bytes);
        *list = (struct parser_list){items, list->count, capacity};
    }
    memcpy((char *)list->items + (size_t)list->count++ * size_bytes, item, size_bytes);
    return OK;
}

/* A missing bracket first shows as a token that does not fit, often lines later. If the text ends
 * with a bracket open, that is the cause to report. */
static enum status fail_in_brackets(struct script_parser *parser, const char *closer)
{
    struct error later = {0};
    struct lexer ahead = parser->lexer;
    struct token token = parser->token;
    ahead.err = &later;
    while (ahead.n_open > 0 && lexer_next(&ahead, &token) == OK)
        continue;
    enum status status = *token.start == '\0' ? error_copy(parser->lexer.err, &later) : OK;
    error_clear(&later);
    TRY(status);
    if (parser_at(parser, "="))
        return FAIL_HERE(parser, "'=' cannot stand here; write '==' to compare");
    return FAIL_EXPECTED(parser, *closer == ')' ? "',' or ')'" : "',' or ']'");
}

enum status parse_bracketed(struct script_parser *parser, const char *closer,
                            enum status (*parse_element)(struct script_parser *parser,
                                                         struct parser_list *list),
                            struct parser_list *list)
{
    bool after_comma;
    do {
        TRY(parser_advance(parser));
        after_comma = parser_at(parser, closer);
        if (!after_comma)
            TRY(parse_element(parser, list));
    } while (parser_at(parser, ","));
    parser->closed_after_comma = after_comma;
    return parser_at(parser, closer) ? parser_advance(parser) : fail_in_brackets(parser, closer);
}

static struct identifier *identifier_find(const struct script *script, const char *name,
                                          size_t length)
{
    struct identifier *identifier;
    HASH_FIND(hh, script->identifiers, name, length, identifier);
    return identifier;
}

static struct identifier *identifier_add(struct script_parser *parser, const char *name,
                                         size_t length)
{
    struct arena *arena = &parser->lexer.script->arena;
    struct identifier *identifier = arena_alloc(arena, sizeof(*identifier));
    const char *copy = arena_copy(arena, name, length);
    if (!identifier || !copy)
        return NULL;
    *identifier = (struct identifier){copy, .symbol = -1};
    HASH_ADD_KEYPTR(hh, parser->lexer.script->identifiers, copy, length, identifier);
    return identifier->hh.tbl ? identifier : NULL;
}

enum status parse_identifier(struct script_parser *parser, struct identifier **identifier)
{
    size_t length = (size_t)parser->token.length;
    *identifier = identifier_find(parser->lexer.script, parser->token.start, length);
    if (!*identifier)
        *identifier = identifier_add(parser, parser->token.start, length);
    return *identifier ? parser_advance(parser) : FAIL_MEMORY(parser->lexer.err);
}

enum status parse_symbol(struct script_parser *parser, const char *role, int *symbol)
{
    if (parser->token.kind != TOKEN_NAME)
        return FAIL_EXPECTED(parser, role);
    struct identifier *identifier;
    TRY(parse_identifier(parser, &identifier));
    if (identifier->symbol < 0) {
        identifier->symbol = parser->symbols.count;
        TRY(parser_append(parser, &parser->symbols, &(struct symbol){identifier->name},
                          sizeof(struct symbol)));
    }
    *symbol = identifier->symbol;
    return OK;
}

struct symbol *parser_symbol(const struct script_parser *parser, int symbol)
{
    return (struct symbol *)parser->symbols.items + symbol;
}

void identifier_list_start(struct script_parser *parser)
{
    parser->n_lists++;
}

bool identifier_repeats(struct script_parser *parser, const char *name)
{
    task_share(1);
    struct identifier *identifier = identifier_find(parser->lexer.script, name, strlen(name));
    bool repeats = identifier->last_list == parser->n_lists;
    identifier->last_list = parser->n_lists;
    return repeats;
}

static enum status parse_script(struct script_parser *parser, struct script *script,
                                struct error *err)
{
    if (!script->text)
        return FAIL_MEMORY(err);
    TRY(lexer_init(&parser->lexer, script, err));
    TRY(lexer_next(&parser->lexer, &parser->token));
    TRY(parse_statements(parser, &script->body));
    script->symbols = parser->symbols.items;
    script->n_symbols = parser->symbols.count;
    return parser_find_escapes(parser, script->body);
}

enum status script_parse(const char *text, size_t length, struct script **script, struct error *err)
{
    *script = NULL;
    if (length > SCRIPT_MAX_BYTES)
        return FAIL(err, E_LIMIT,
                    "a pipeline has at most %d bytes, not %zu; upload large data as an array",
                    SCRIPT_MAX_BYTES, length);
    struct script *parsed = malloc(sizeof(*parsed));
    if (!parsed)
        return FAIL_MEMORY(err);
    *parsed = (struct script){.refs = 1, .length = length};
    parsed->text = arena_copy(&parsed->arena, text, length);
    struct script_parser parser = {0};
    enum status status = parse_script(&parser, parsed, err);
    if (status == OK)
        *script = parsed;
    else
        script_unref(parsed);
    return status;
}

enum status function_extract(const struct script *script, const struct function *function,
                             struct script **extracted, struct error *err)
{
    return script_parse(script->text + function->start, (size_t)(function->end - function->start),
                        extracted, err);
}

int script_find_symbol(const struct script *script, const char *name)
{
    const struct identifier *identifier = identifier_find(script, name, strlen(name));
    return identifier ? identifier->symbol : -1;
}

struct script *script_ref(struct script *script)
{
    script->refs++;
    return script;
}

void script_unref(struct script *script)
{
    if (!script || --script->refs > 0)
        return;
    HASH_CLEAR(hh, script->identifiers);
    arena_fini(&script->arena);
    free(script);
}
