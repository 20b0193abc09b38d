/* The name that a mistyped one was meant to be, by one rule for the daemon and gpucli. A wrong
 * offer is worse than none, so a name is near only if it differs
 *  - in case, or in '-', '_' and ' ' alone; or
 *  - by two neighbours swapped, or a letter left out, where three letters were typed; or
 *  - by a letter added or changed, where five were.
 * A name that starts with another letter, or has another digit, is another word: `lower` is no slip
 * for `power`, nor `layer1` for `layer2`. */
#pragma once

enum {
    NEAR_NAME_MAX_BYTES = 64 /* no longer name is offered */
};

/* Starts as {typed}. */
struct near_name {
    const char *typed;
    const char *best; /* NULL while no candidate is near; the first of equals */
    int likeness;
};

/* `candidate` must last as long as `near`. */
void near_name_consider(struct near_name *near, const char *candidate);

/* "; did you mean 'x'?", or "": use as near_name_question(&near).text within one expression. */
struct near_name_question {
    char text[NEAR_NAME_MAX_BYTES + 24];
};
struct near_name_question near_name_question(const struct near_name *near);
