/* The stored names that a request uses. It takes their values when it begins, and what it assigns
 * stays here until it ends, so it sees one state of the store and changes it all at once. */
#pragma once

#include "interp/trace.h"

/* A name that the request may read or write. */
struct global {
    const char *name;
    /* What it held when the request began, or the function that the request has defined. */
    struct value *value;
    struct script_variable variable; /* the array or table, once used or assigned */
    struct number number;            /* set by global_finish */
    int free;                        /* the free number of `value`, or 0 */
    bool was_claimed;                /* by some request, when it was gathered */
    bool assigned;
    uint64_t last_search; /* the latest search (search.h) to reach its function */
    struct global *next_written;
    UT_hash_handle hh;
};

/* Takes the values of the names that `script` (or else `name`) mentions, and those that the
 * functions among them mention. */
void globals_gather(struct trace *t, const struct names *names, const struct script *script,
                    const char *name, bool may_write);
void globals_fini(struct trace *t);
/* NULL for a name that is neither stored nor assigned by the request. */
struct global *globals_find(const struct trace *t, const char *name);
/* Fails, saying why, if the name was lost when an earlier engine died. */
void globals_check_not_lost(struct trace *t, const char *name);

/* Its array or table. */
struct object global_read(struct trace *t, struct global *global);
void global_assign(struct trace *t, struct global *global, struct object object);
void global_define(struct trace *t, struct global *global, const struct function *function);
/* Turns an assigned plain number or string into the array that stores it. */
void global_finish(struct trace *t, struct global *global);
/* What an assigned name is to hold, once it is finished and realized. */
struct value *global_value(struct trace *t, const struct global *global);
