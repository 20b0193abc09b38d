#include "cli/commands/tensor_name.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ESCAPE NAME_SEPARATOR "X"

enum {
    SEPARATOR_BYTES = sizeof(NAME_SEPARATOR) - 1,
    ESCAPED_BYTES = sizeof(ESCAPE) - 1 + 2,
};

/* An underscore or a dot is escaped too where, with what follows, it would read as something else.
 */
static char *encode_byte(char *out, const unsigned char *at, bool starts_name)
{
    if (at[0] == '.' && at[1] != 'X')
        return stpcpy(out, NAME_SEPARATOR);
    bool stays = at[0] == '_' ? isalnum(at[1]) || !at[1]
                              : isalpha(at[0]) || (isdigit(at[0]) && !starts_name);
    return out + sprintf(out, stays ? "%c" : ESCAPE "%02X", at[0]);
}

char *tensor_name_encode(const char *prefix, const char *tensor)
{
    char *name = malloc(strlen(prefix) + SEPARATOR_BYTES + ESCAPED_BYTES * strlen(tensor) + 1);
    if (!name)
        return NULL;
    char *out = stpcpy(stpcpy(name, prefix), *prefix ? NAME_SEPARATOR : "");
    for (const unsigned char *at = (const unsigned char *)tensor; *at; at++)
        out = encode_byte(out, at, out == name);
    return name;
}

/* The byte that an escape at the start of `text` stands for, or 0. */
static char escaped_byte(const char *text)
{
    if (strncmp(text, ESCAPE, sizeof(ESCAPE) - 1) != 0)
        return 0;
    const char *digits = text + sizeof(ESCAPE) - 1;
    if (strspn(digits, "0123456789ABCDEF") < 2)
        return 0;
    return (char)strtol((char[]){digits[0], digits[1], 0}, NULL, 16);
}

char *tensor_name_decode(const char *name)
{
    char *tensor = calloc(strlen(name) + 1, 1);
    for (char *out = tensor; out && *name; out++) {
        *out = escaped_byte(name);
        if (*out) {
            name += ESCAPED_BYTES;
        } else if (strncmp(name, NAME_SEPARATOR, SEPARATOR_BYTES) == 0) {
            *out = '.';
            name += SEPARATOR_BYTES;
        } else {
            *out = *name++;
        }
    }
    return tensor;
}

size_t tensor_name_start(const char *name, const char *prefix)
{
    size_t length = strlen(prefix);
    if (length == 0 || strncmp(name, prefix, length) != 0)
        return 0;
    if (strncmp(name + length, NAME_SEPARATOR, SEPARATOR_BYTES) == 0)
        return length + SEPARATOR_BYTES;
    bool has_separator =
        length > SEPARATOR_BYTES && strcmp(prefix + length - SEPARATOR_BYTES, NAME_SEPARATOR) == 0;
    return has_separator ? length : 0;
}
