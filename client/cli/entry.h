/* Whether the lines typed at the prompt make a whole pipeline. The daemon judges all else. */
#pragma once

#include <stdbool.h>

enum entry_state {
    ENTRY_FINISHED,
    ENTRY_UNFINISHED,    /* a bracket is open, or a line such as @gpu awaits its function */
    ENTRY_MAY_TAKE_ELSE, /* it ends with the body of an `if` or `else if` */
};

enum entry_state entry_state(const char *entry);
/* Whether it begins with `else {` or `else if`, rather than with a name `else`. */
bool line_begins_else(const char *line);
