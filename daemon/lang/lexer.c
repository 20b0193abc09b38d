/* Splits pipeline text into tokens, and explains the usual mistakes of people who come from C or
 * Python. */
#include "lang/lexer.h"

#include <ctype.h>
#include <string.h>

#include "base/task.h"
#include "lang/literal.h"
#include "lang/utf8.h"

static const char *const keywords[] = {"and", "false", "fn",  "for",  "in", "inf",
                                       "let", "nan",   "not", "null", "or", "true"};

/* Longer spellings come before their prefixes. Those with advice are not in the language. */
static const struct punctuation_row {
    const char *spelling, *advice;
} punctuation[] = {
    {"&&", "write 'and', or '&' for bits"},
    {"||", "write 'or', or '|' for bits"},
    {"+=", "write 'x = x + y'"},
    {"-=", "write 'x = x - y'"},
    {"*=", "write 'x = x * y'"},
    {"/=", "write 'x = x / y'"},
    {"%=", "write 'x = x % y'"},
    {"&=", "write 'x = x & y'"},
    {"|=", "write 'x = x | y'"},
    {"**=", "write 'x = x ** y'"},
    {"//=", "write 'x = x // y'"},
    {"<>", "write '!='"},
    {"/*", "a comment begins with '#'"},
    // clang-format off
    {"..."}, {"**"}, {"//"}, {"<<"}, {">>"}, {"<="}, {">="}, {"=="}, {"!="},
    {"("}, {")"}, {"["}, {"]"}, {"{"}, {"}"}, {","}, {";"}, {":"}, {"."}, {"="}, {"?"},
    {"+"}, {"-"}, {"*"}, {"/"}, {"%"}, {"@"}, {"&"}, {"|"}, {"^"}, {"~"}, {"<"}, {">"},
    // clang-format on
    {"!", "write 'not', or '~' for bits"},
};

static const char openers[] = "([{";
static const char closers[] = ")]}";

static bool is_spelled(const char *start, size_t length, const char *spelling)
{
    return start[0] == spelling[0] && strlen(spelling) == length &&
           memcmp(start, spelling, length) == 0;
}

bool token_is(const struct token *token, const char *spelling)
{
    return (token->kind == TOKEN_KEYWORD || token->kind == TOKEN_PUNCTUATION) &&
           is_spelled(token->start, (size_t)token->length, spelling);
}

bool token_is_name(const struct token *token, const char *name)
{
    return token->kind == TOKEN_NAME && is_spelled(token->start, (size_t)token->length, name);
}

bool token_ends_statement(const struct token *token)
{
    return token->kind == TOKEN_NEWLINE || token->kind == TOKEN_END || token_is(token, ";") ||
           token_is(token, "}");
}

static bool is_keyword(const char *start, size_t length)
{
    for (size_t i = 0; i < ARRAY_LEN(keywords); i++)
        if (is_spelled(start, length, keywords[i]))
            return true;
    return false;
}

static bool is_identifier_character(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

enum status name_check(const char *name, size_t length, struct error *err)
{
    if (length == 0)
        return FAIL(err, E_INVALID, "a name cannot be empty");
    if (length > NAME_MAX_BYTES)
        return FAIL(err, E_INVALID, "a name has at most %d bytes, not %zu", NAME_MAX_BYTES, length);
    char shown[NAME_MAX_BYTES + 1] = {0};
    bool is_identifier = true;
    for (size_t i = 0; i < length; i++) {
        shown[i] = isprint((unsigned char)name[i]) ? name[i] : '?';
        is_identifier &= is_identifier_character(name[i]);
    }
    if (!is_identifier)
        return FAIL(err, E_INVALID, "'%s' is not a name: use only ASCII letters, digits and '_'",
                    shown);
    if (isdigit((unsigned char)name[0]))
        return FAIL(err, E_INVALID, "'%s' is not a name: it begins with a digit", shown);
    if (is_keyword(name, length))
        return FAIL(err, E_INVALID, "'%s' is not a name: it is a keyword", shown);
    return OK;
}

void lexer_fail(const struct lexer *lexer, enum status status, const char *where,
                const char *format, ...)
{
    const struct script *script = lexer->script;
    struct text message = {0}, pointed = {0};
    va_list args;
    va_start(args, format);
    text_vprintf(&message, format, args);
    va_end(args);
    script_point_at(script->text, script->length, (int)(where - script->text),
                    text_string(&message), &pointed);
    error_set(lexer->err, status, "%s", text_string(&pointed));
    text_fini(&message);
    text_fini(&pointed);
}

static const char *text_end(const struct lexer *lexer)
{
    return lexer->script->text + lexer->script->length;
}

enum status lexer_init(struct lexer *lexer, struct script *script, struct error *err)
{
    *lexer = (struct lexer){script, err};
    const char *end = text_end(lexer);
    lexer->next = utf8_skip_mark(script->text, end);
    for (const char *at = lexer->next; at < end;) {
        uint32_t code_point;
        size_t length = utf8_decode(at, end, &code_point);
        if (length == 0)
            return FAIL_SYNTAX(lexer, at,
                               "a pipeline is UTF-8 text, which the byte 0x%02x here is not",
                               (unsigned char)*at);
        at += length;
    }
    return OK;
}

static void skip_blanks(struct lexer *lexer)
{
    bool joins_lines = lexer->n_open > 0 && *lexer->open[lexer->n_open - 1] != '{';
    for (;;) {
        lexer->next += strspn(lexer->next, joins_lines ? " \t\r\f\n" : " \t\r\f");
        if (*lexer->next != '#')
            return;
        lexer->next += strcspn(lexer->next, "\n");
    }
}

bool lexer_before_equals(struct lexer *lexer)
{
    skip_blanks(lexer);
    return lexer->next[0] == '=' && lexer->next[1] != '=';
}

static enum status read_identifier(struct lexer *lexer, struct token *token)
{
    while (is_identifier_character(*lexer->next))
        lexer->next++;
    size_t length = (size_t)(lexer->next - token->start);
    token->kind = is_keyword(token->start, length) ? TOKEN_KEYWORD : TOKEN_NAME;
    if (length > NAME_MAX_BYTES)
        return FAIL_SYNTAX(lexer, token->start, "a name has at most %d bytes", NAME_MAX_BYTES);
    return OK;
}

static enum status open_bracket(struct lexer *lexer, const char *bracket)
{
    if (lexer->n_open == SCRIPT_MAX_NESTING)
        return FAIL_NESTING(lexer, bracket);
    lexer->open[lexer->n_open++] = bracket;
    return OK;
}

static enum status close_bracket(struct lexer *lexer, const char *bracket)
{
    if (lexer->n_open == 0)
        return FAIL_SYNTAX(lexer, bracket, "this '%c' closes nothing", *bracket);
    char opener = *lexer->open[--lexer->n_open];
    char expected = closers[strchr(openers, opener) - openers];
    if (*bracket != expected)
        return FAIL_SYNTAX(lexer, bracket, "expected '%c' to close '%c', but found '%c'", expected,
                           opener, *bracket);
    return OK;
}

static enum status fail_on_character(const struct lexer *lexer)
{
    uint32_t code_point;
    int length = (int)utf8_decode(lexer->next, text_end(lexer), &code_point);
    if (code_point < 0xa1 && !isprint((int)code_point))
        return FAIL_SYNTAX(lexer, lexer->next, "unexpected character U+%04X", code_point);
    return FAIL_SYNTAX(lexer, lexer->next, "unexpected character '%.*s' (U+%04X)", length,
                       lexer->next, code_point);
}

static enum status read_punctuation(struct lexer *lexer, struct token *token)
{
    for (const struct punctuation_row *row = punctuation;
         row < punctuation + ARRAY_LEN(punctuation); row++) {
        const char *spelling = row->spelling;
        if (*lexer->next != *spelling || strncmp(lexer->next, spelling, strlen(spelling)) != 0)
            continue;
        if (row->advice)
            return FAIL_SYNTAX(lexer, lexer->next, "there is no '%s': %s", spelling, row->advice);
        token->kind = TOKEN_PUNCTUATION;
        lexer->next += strlen(spelling);
        if (strchr(openers, *spelling))
            return open_bracket(lexer, token->start);
        return strchr(closers, *spelling) ? close_bracket(lexer, token->start) : OK;
    }
    return fail_on_character(lexer);
}

static enum status read_end(const struct lexer *lexer, struct token *token)
{
    token->kind = TOKEN_END;
    if (lexer->n_open == 0)
        return OK;
    const char *bracket = lexer->open[lexer->n_open - 1];
    return FAIL_SYNTAX(lexer, bracket, "this '%c' is never closed", *bracket);
}

static enum status read_token(struct lexer *lexer, struct token *token)
{
    unsigned char first = (unsigned char)*lexer->next;
    if (first == '\0')
        return read_end(lexer, token);
    if (first == '\n') {
        token->kind = TOKEN_NEWLINE;
        lexer->next++;
        return OK;
    }
    if (isalpha(first) || first == '_')
        return read_identifier(lexer, token);
    if (isdigit(first) || (first == '.' && isdigit((unsigned char)lexer->next[1])))
        return literal_number(lexer, token);
    if (first == '"' || first == '\'')
        return literal_string(lexer, token);
    return read_punctuation(lexer, token);
}

enum status lexer_next(struct lexer *lexer, struct token *token)
{
    task_share(1);
    skip_blanks(lexer);
    *token = (struct token){.start = lexer->next};
    TRY(read_token(lexer, token));
    token->length = (int)(lexer->next - token->start);
    return OK;
}
