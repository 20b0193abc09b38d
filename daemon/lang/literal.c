/* Numbers and strings are spelled as in Python. */
#include "lang/literal.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "lang/utf8.h"

static int number_base(const char *start)
{
    if (start[0] != '0')
        return 10;
    switch (tolower((unsigned char)start[1])) {
    case 'x':
        return 16;
    case 'o':
        return 8;
    case 'b':
        return 2;
    default:
        return 10;
    }
}

/* Takes in trailing letters too, so that `2x` is one bad number rather than two tokens. */
static size_t number_length(const char *start, int base)
{
    const char *end = start;
    while (isalnum((unsigned char)*end) || *end == '_' || *end == '.' ||
           (base == 10 && (*end == '+' || *end == '-') && tolower((unsigned char)end[-1]) == 'e'))
        end++;
    return (size_t)(end - start);
}

/* Drops each `_` that stands between two digits. */
static void drop_separators(char *digits, int base)
{
    int (*is_digit)(int) = base == 16 ? isxdigit : isdigit;
    char *kept = digits;
    for (const char *at = digits; *at; at++)
        if (*at != '_' || kept == digits || !is_digit((unsigned char)kept[-1]) ||
            !is_digit((unsigned char)at[1]))
            *kept++ = *at;
    *kept = '\0';
}

static enum status convert_number(struct lexer *lexer, const char *digits, int base,
                                  struct token *token)
{
    char *end;
    errno = 0;
    token->string = digits;
    token->kind = base == 10 && strpbrk(digits, ".eE") ? TOKEN_FLOAT : TOKEN_INTEGER;
    if (token->kind == TOKEN_FLOAT)
        token->real = strtod(digits, &end);
    else
        token->integer = strtoull(digits, &end, base);

    if (end == digits || *end || strpbrk(digits, "xX"))
        return FAIL_SYNTAX(lexer, token->start, "'%.*s' is not a number",
                           (int)MIN(lexer->next - token->start, MAX_QUOTED_BYTES), token->start);
    if (token->kind == TOKEN_INTEGER && errno == ERANGE)
        return FAIL_SYNTAX(lexer, token->start,
                           "this integer does not fit 64 bits; add '.0' to make it a float");
    if (token->kind == TOKEN_INTEGER && base == 10 && digits[0] == '0' && token->integer != 0)
        return FAIL_SYNTAX(lexer, token->start,
                           "an integer cannot begin with 0; octal begins with 0o");
    return OK;
}

enum status literal_number(struct lexer *lexer, struct token *token)
{
    int base = number_base(lexer->next);
    size_t length = number_length(lexer->next, base);
    size_t prefix = base == 10 ? 0 : 2;
    char *digits = arena_copy(&lexer->script->arena, lexer->next + prefix, length - prefix);
    if (!digits)
        return FAIL_MEMORY(lexer->err);
    lexer->next += length;
    drop_separators(digits, base);
    return convert_number(lexer, digits, base, token);
}

/* Reads \uXXXX or \UXXXXXXXX. */
static enum status unescape_code_point(struct lexer *lexer, char **out)
{
    const char *escape = lexer->next;
    size_t n_digits = escape[1] == 'u' ? 4 : 8;
    char digits[9] = {0};
    memcpy(digits, escape + 2, strnlen(escape + 2, n_digits));
    if (strspn(digits, "0123456789abcdefABCDEF") != n_digits)
        return FAIL_SYNTAX(lexer, escape, "\\%c takes %zu hexadecimal digits", escape[1], n_digits);
    size_t length = utf8_encode((uint32_t)strtoul(digits, NULL, 16), *out);
    if (length == 0)
        return FAIL_SYNTAX(lexer, escape, "a string cannot hold the code point %s", digits);
    *out += length;
    lexer->next += 2 + n_digits;
    return OK;
}

static enum status unescape(struct lexer *lexer, char **out)
{
    static const char letters[] = "ntr\\\"'";
    static const char meanings[] = "\n\t\r\\\"'";
    char letter = lexer->next[1];
    if (letter == 'u' || letter == 'U')
        return unescape_code_point(lexer, out);
    const char *known = strchr(letters, letter);
    if (!known)
        return FAIL_SYNTAX(lexer, lexer->next, "unknown escape; write a backslash as \\\\");
    *(*out)++ = meanings[known - letters];
    lexer->next += 2;
    return OK;
}

/* NULL if the line ends first. */
static const char *closing_quote(const char *opening)
{
    bool escaped = false;
    for (const char *at = opening + 1; *at && *at != '\n'; at++) {
        if (*at == *opening && !escaped)
            return at;
        escaped = *at == '\\' && !escaped;
    }
    return NULL;
}

enum status literal_string(struct lexer *lexer, struct token *token)
{
    const char *end = closing_quote(lexer->next);
    if (!end)
        return FAIL_SYNTAX(lexer, lexer->next, "this string has no closing %c on its line",
                           *lexer->next);
    /* No escape is shorter than what it stands for. */
    char *out = arena_alloc(&lexer->script->arena, (size_t)(end - lexer->next));
    if (!out)
        return FAIL_MEMORY(lexer->err);
    token->kind = TOKEN_STRING;
    token->string = out;
    for (lexer->next++; lexer->next < end;) {
        if (*lexer->next == '\\')
            TRY(unescape(lexer, &out));
        else
            *out++ = *lexer->next++;
    }
    lexer->next++;
    return OK;
}
