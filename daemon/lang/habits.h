/* What users of NumPy, PyTorch and pandas type, and what the language has in its place. Only
 * messages use this: none of these words is reserved. */
#pragma once

#include <stdbool.h>

enum habit_kind {
    HABIT_VALUE,           /* True */
    HABIT_TYPE,            /* float32 */
    HABIT_FUNCTION,        /* astype, as a function or a method */
    HABIT_KEYWORD,         /* dim=; ours starts with its parameter's name and `=` */
    HABIT_ATTRIBUTE,       /* x.T */
    HABIT_TABLE_ATTRIBUTE, /* t.iloc */
    HABIT_STATEMENT,       /* elif; ours is a whole message */
};

/* What to write for `word`, as text that runs unless said otherwise; or NULL. */
const char *habit_find(enum habit_kind kind, const char *word);
/* Whether it is a usual name for an imported module, such as np. */
bool habit_is_module(const char *word);
/* Whether x.word() elsewhere is word(x) here. */
bool habit_is_method(const char *word);
