/* Tables of pipelines with what each must give, run on the session's daemon (session.h). */
#pragma once

#include "session.h"

struct answer {
    const char *text, *type, *value;
};

struct refusal {
    const char *text;
    gpuc_status status;
    const char *part; /* of the message */
};

/* Each takes rows in braces, and reports every row that is wrong. */
#define assert_answers(...) check_answers((const struct answer[]){__VA_ARGS__, {0}})
#define assert_refusals(...) check_refusals((const struct refusal[]){__VA_ARGS__, {0}})

/* Of a dry run, which must launch, compile and move nothing. */
gpuc_status check_status(const char *text);

/* These also hold a dry run of each row to the real one. */
void check_answers(const struct answer *rows);
void check_refusals(const struct refusal *rows);
