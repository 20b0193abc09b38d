/* The small pipelines that a load runs. What they work on is bound, so no user's text is parsed. */
#pragma once

#include "lib/error.h"

/* The first `n_results` results get handles, which are the caller's, or 0 after a failure. */
gpuc_status script_run(gpuc_connection *conn, const char *text, const gpuc_arg *args, size_t n_args,
                       gpuc_handle *results, size_t n_results, gpuc_error *err);

/* A text that repeats `each` for every item. In it, a # is the item's number. */
struct script_form {
    const char *start, *each, *end;
    /* The bindings of an item: `h#` to a handle and `n#` to a name. Either may be NULL. */
    const gpuc_handle *handles;
    const char *const *names;
    size_t n_items;
    gpuc_handle table; /* bound to `t`, unless it is 0 */
    bool is_queued;    /* nothing waits for it, and whatever uses its results meets its failure */
};

gpuc_status script_run_form(gpuc_connection *conn, const struct script_form *form,
                            gpuc_handle *results, size_t n_results, gpuc_error *err);
