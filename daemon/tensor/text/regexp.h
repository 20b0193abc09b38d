/* Regular expressions by PCRE2, with the meanings of DuckDB's functions. For any one thread.
 *
 * PCRE2 backtracks, so a pattern can take exponential time. It calls back at every item of the
 * pattern, which is charged to a budget that grows with the text. So a run over any texts takes
 * time linear in their bytes, or fails, and it can be stopped at once. */
#pragma once

#include <stdatomic.h>

#include "base/error.h"
#include "base/text.h"
#include "tensor/texts.h"

enum {
    REGEXP_MAX_GROUP = 9
};

struct regexp_options {
    bool ignores_case, is_literal, dot_takes_newline, replaces_all;
};

struct regexp;

/* `is_stopped` may be NULL. NULL when out of memory. */
struct regexp *regexp_new(struct regexp_options options, const atomic_bool *is_stopped);
/* Accepts NULL. */
void regexp_free(struct regexp *regexp);
/* Costs nothing if it is the last pattern again, whose bytes must still be there. */
enum status regexp_set_pattern(struct regexp *regexp, struct text_span pattern, struct error *err);

enum status regexp_match(struct regexp *regexp, struct text_span text, bool *matches,
                         struct error *err);
/* Appends a group of the first match, if there is one. */
enum status regexp_extract(struct regexp *regexp, struct text_span text, int group,
                           struct text *out, struct error *err);
/* Appends the whole text. In the replacement, \0 to \9 are groups and \\ is a backslash. */
enum status regexp_replace(struct regexp *regexp, struct text_span text,
                           struct text_span replacement, struct text *out, struct error *err);
