/* A list of a space's names in memory that outlives its engine, so that the next engine can say of
 * a name that it was lost, and why. The engine keeps it with plain stores, and the supervisor reads
 * it only once that engine is dead. A stray kernel may have written anything here, so every reader
 * bounds what it finds. */
#pragma once

#include <stdint.h>

enum {
    LOST_NAMES_CAPACITY = 1 << 16, /* further names work, but are forgotten with their engine */
    LOST_NAME_BYTES = 256,
    LOST_NAMES_REASONS = 16,
    LOST_NAMES_REASON_BYTES = 384,
};

struct lost_name {
    uint32_t loss; /* the number of the loss that took the name, from 1; 0 while it has a value */
    char name[LOST_NAME_BYTES];
};

/* Starts zeroed. Only the pages in use take memory. */
struct lost_names {
    uint32_t n_entries, n_losses;
    char reasons[LOST_NAMES_REASONS][LOST_NAMES_REASON_BYTES]; /* of the latest losses */
    struct lost_name entries[LOST_NAMES_CAPACITY];
};

uint32_t lost_names_count(const struct lost_names *list);
/* NULL when it is full. */
struct lost_name *lost_names_add(struct lost_names *list, const char *name);
/* Moves the last entry into the place of `entry`. */
void lost_names_remove(struct lost_names *list, struct lost_name *entry);
/* A clause such as "the engine crashed". */
const char *lost_names_reason(const struct lost_names *list, const struct lost_name *entry);

/* After an engine was lost: so is every name that had a value. Gives their number. */
uint32_t lost_names_record_loss(struct lost_names *list, const char *reason);
/* After an engine has ended in order: only names that were lost earlier stay. */
void lost_names_record_exit(struct lost_names *list);
