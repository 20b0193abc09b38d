/* The namespace that all connections share. A request claims the names that it will write, and
 * other writers wait until it has committed or given them up (request/claims.c). */
#pragma once

#include "base/hash.h"
#include "base/task.h"
#include "store/lost_names.h"
#include "store/value.h"

enum {
    MAX_NAMES = 1 << 20
};

/* What a claim is for. The two are apart so that a save need not wait for a writer. */
enum claim_kind {
    CLAIM_VALUE,
    CLAIM_SAVED_COPY,
    CLAIM_KIND_COUNT
};

struct name {
    struct value *value;                    /* NULL while only claimed, or lost */
    struct lost_name *entry;                /* NULL if lost_names does not list it */
    struct claim *claims[CLAIM_KIND_COUNT]; /* NULL where there is none */
    struct saved_copy *copy;                /* a reference; NULL unless it has been saved */
    bool changed;                           /* since then */
    uint64_t copy_time; /* when that value was taken, or else when the name was made */
    UT_hash_handle hh;
    char text[];
};

/* Starts zeroed. */
struct names {
    struct name *table;
    int count;                     /* of those with a value */
    struct waiters released;       /* woken whenever a claim or a load ends */
    uint64_t clock;                /* orders saves and the making of names */
    struct lost_names *lost_names; /* may be NULL */
};

/* Lists names in `lost_names` from now on, and takes those that it has already as lost, until they
 * are given a value or removed. */
enum status names_track_losses(struct names *names, struct lost_names *lost_names,
                               struct error *err);
bool name_is_lost(const struct name *name);
/* E_NOT_FOUND, with the reason, if the name is lost. */
enum status names_check_not_lost(const struct names *names, const char *text, struct error *err);

enum name_kinds {
    NAMES_OF_DATA = 1,
    NAMES_OF_FUNCTIONS = 2, /* and of kernels */
    NAMES_OF_ANY_KIND = NAMES_OF_DATA | NAMES_OF_FUNCTIONS,
};

/* Shows `near` the names of those kinds, unless there are too many to go through at once. */
struct near_name;
void names_consider(const struct names *names, struct near_name *near, enum name_kinds kinds);

/* NULL if it has neither a value nor a claim, and is not lost. */
struct name *names_find(const struct names *names, const char *text);
/* The name must have no claim of that kind. NULL when out of host memory. */
struct name *names_claim(struct names *names, const char *text, enum claim_kind kind,
                         struct claim *claim);
/* Gives a claimed name `value`, taking that reference. NULL removes it. Cannot fail. */
void names_set(struct names *names, struct name *name, struct value *value);
/* Ends the claim, after which `name` may be gone. */
void names_release(struct names *names, struct name *name, enum claim_kind kind);
/* The `names->count` names with a value, sorted, in an array to free. NULL when out of memory. */
const struct name **names_sorted(const struct names *names);
/* Whether nothing would be lost if the daemon ended. */
bool names_are_saved(const struct names *names);
void names_fini(struct names *names);
