#include "cli/entry.h"

#include <ctype.h>
#include <string.h>

static const char *skip_string(const char *at)
{
    char quote = *at++;
    while (*at && *at != quote && *at != '\n')
        at += *at == '\\' && at[1] ? 2 : 1;
    return *at ? at : at - 1;
}

/* What follows `word` and the blanks around it, or NULL if the text begins otherwise. */
static const char *after_word(const char *text, const char *word)
{
    size_t length = strlen(word);
    text += strspn(text, " \t");
    if (strncmp(text, word, length) != 0 || isalnum((unsigned char)text[length]) ||
        text[length] == '_')
        return NULL;
    return text + length + strspn(text + length, " \t");
}

bool line_begins_else(const char *line)
{
    const char *rest = after_word(line, "else");
    return rest && (*rest == '{' || after_word(rest, "if"));
}

static bool begins_if(const char *text)
{
    const char *rest = after_word(text, "else");
    return after_word(rest ? rest : text, "if") != NULL;
}

enum entry_state entry_state(const char *entry)
{
    int depth = 0;
    const char *header = entry; /* of the present statement or arm, outside all brackets */
    bool ends_with_if = false;
    for (const char *at = entry; *at; at++) {
        if (*at == '#') {
            at += strcspn(at, "\n") - 1;
            continue;
        }
        if (*at == '"' || *at == '\'')
            at = skip_string(at);
        else
            depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
        if (!isspace((unsigned char)*at))
            ends_with_if = depth == 0 && *at == '}' && begins_if(header);
        if (depth == 0 && strchr("};\n", *at))
            header = at + 1;
    }
    if (depth > 0 || (*entry == '@' && !strchr(entry, '{')))
        return ENTRY_UNFINISHED;
    return ends_with_if ? ENTRY_MAY_TAKE_ELSE : ENTRY_FINISHED;
}
