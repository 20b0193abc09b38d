#include "proto/near_name.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum likeness {
    UNLIKE,
    LETTER_ADDED_OR_CHANGED,
    LETTER_LEFT_OUT,
    LETTERS_SWAPPED,
    SAME_LETTERS,
};

/* In lower case and without separators. False if the name is too long. */
static bool fold(const char *name, char folded[NEAR_NAME_MAX_BYTES + 1])
{
    size_t length = 0;
    for (size_t i = 0; name[i]; i++) {
        if (i == NEAR_NAME_MAX_BYTES)
            return false;
        if (!strchr("-_ ", name[i]))
            folded[length++] = (char)tolower((unsigned char)name[i]);
    }
    folded[length] = '\0';
    return length > 0;
}

static bool is_letter(char character)
{
    return character >= 'a' && character <= 'z';
}

static enum likeness likeness_of(const char *typed, const char *meant)
{
    size_t length = strlen(typed), same = 0;
    while (typed[same] && typed[same] == meant[same])
        same++;
    const char *a = typed + same, *b = meant + same;
    if (!*a && !*b)
        return SAME_LETTERS;
    if (length < 3)
        return UNLIKE;
    if (is_letter(*a) && is_letter(*b) && a[0] == b[1] && a[1] == b[0] && strcmp(a + 2, b + 2) == 0)
        return LETTERS_SWAPPED;
    if (same == 0)
        return UNLIKE;
    if (is_letter(*b) && strcmp(a, b + 1) == 0)
        return LETTER_LEFT_OUT;
    if (length >= 5 && is_letter(*a) &&
        (strcmp(a + 1, b) == 0 || (is_letter(*b) && strcmp(a + 1, b + 1) == 0)))
        return LETTER_ADDED_OR_CHANGED;
    return UNLIKE;
}

void near_name_consider(struct near_name *near, const char *candidate)
{
    char typed[NEAR_NAME_MAX_BYTES + 1] = {0}, meant[NEAR_NAME_MAX_BYTES + 1] = {0};
    if (!fold(near->typed, typed) || !fold(candidate, meant))
        return;
    int likeness = likeness_of(typed, meant);
    if (likeness > near->likeness) {
        near->likeness = likeness;
        near->best = candidate;
    }
}

struct near_name_question near_name_question(const struct near_name *near)
{
    struct near_name_question question = {0};
    if (near->best)
        snprintf(question.text, sizeof(question.text), "; did you mean '%s'?", near->best);
    return question;
}
