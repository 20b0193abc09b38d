/* A connection's handles, under the numbers that its client chose. */
#pragma once

#include "base/hash.h"
#include "store/value.h"

enum {
    MAX_HANDLES = 1 << 20
};

/* How a request ended, shared with the handles that it made so that its failure passes to
 * whatever uses them. */
struct request_outcome {
    int refs;
    bool settled;
    struct error error;
};

/* With one reference. NULL when out of host memory. */
struct request_outcome *outcome_new(void);
struct request_outcome *outcome_ref(struct request_outcome *outcome);
/* Accepts NULL. */
void outcome_unref(struct request_outcome *outcome);

struct handle {
    uint64_t id;
    struct value *value; /* NULL if its request failed before making it, or it was consumed */
    struct request_outcome *outcome;
    bool consumed; /* by a move */
    UT_hash_handle hh;
};

/* Starts zeroed. */
struct handles {
    struct handle *table;
};

/* Takes references of its own. Refuses 0, a number in use, more than MAX_HANDLES, and a value
 * for which the host account has no room. */
enum status handles_add(struct handles *handles, uint64_t id, struct value *value,
                        struct request_outcome *outcome, struct error *err);
/* NULL if there is none. */
struct handle *handles_find(const struct handles *handles, uint64_t id);
/* Drops the value but keeps the number, so that later use can say what happened. */
void handle_consume(struct handle *handle);
/* Does nothing for an unknown number. */
void handles_release(struct handles *handles, uint64_t id);
size_t handles_count(const struct handles *handles);
void handles_fini(struct handles *handles);
