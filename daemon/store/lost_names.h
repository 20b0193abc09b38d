/* A list of a space's names in memory that outlives its engine, so that the next engine can say of
 * a name that it was lost, and why. The engine keeps it with plain stores, and the supervisor reads
 * it only once that engine is dead. A stray kernel may have written anything here, so every reader
 * bounds what it finds. */
#pragma once

#include <stdint.h>

enum {
    LEDGER_CAPACITY = 1 << 16, /* further names work, but are forgotten with their engine */
    LEDGER_NAME_BYTES = 256,
    LEDGER_REASONS = 16,
    LEDGER_REASON_BYTES = 384,
};

struct ledger_entry {
    uint32_t loss; /* the number of the loss that took the name, from 1; 0 while it has a value */
    char name[LEDGER_NAME_BYTES];
};

/* Starts zeroed. Only the pages in use take memory. */
struct ledger {
    uint32_t n_entries, n_losses;
    char reasons[LEDGER_REASONS][LEDGER_REASON_BYTES]; /* of the latest losses */
    struct ledger_entry entries[LEDGER_CAPACITY];
};

uint32_t ledger_count(const struct ledger *ledger);
/* NULL when it is full. */
struct ledger_entry *ledger_add(struct ledger *ledger, const char *name);
/* Moves the last entry into the place of `entry`. */
void ledger_remove(struct ledger *ledger, struct ledger_entry *entry);
/* A clause such as "the engine crashed". */
const char *ledger_reason(const struct ledger *ledger, const struct ledger_entry *entry);

/* After an engine was lost: so is every name that had a value. Gives their number. */
uint32_t ledger_record_loss(struct ledger *ledger, const char *reason);
/* After an engine has ended in order: only names that were lost earlier stay. */
void ledger_record_exit(struct ledger *ledger);
