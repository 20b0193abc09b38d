#include "store/lost_names.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "base/util.h"

uint32_t ledger_count(const struct ledger *ledger)
{
    uint32_t count = ledger->n_entries;
    return MIN(count, LEDGER_CAPACITY);
}

struct ledger_entry *ledger_add(struct ledger *ledger, const char *name)
{
    uint32_t count = ledger_count(ledger);
    size_t size_bytes = strlen(name) + 1;
    if (count == LEDGER_CAPACITY || size_bytes > LEDGER_NAME_BYTES)
        return NULL;
    struct ledger_entry *entry = &ledger->entries[count];
    entry->loss = 0;
    memcpy(entry->name, name, size_bytes);
    ledger->n_entries = count + 1;
    return entry;
}

void ledger_remove(struct ledger *ledger, struct ledger_entry *entry)
{
    uint32_t last = MAX(ledger_count(ledger), 1) - 1;
    *entry = ledger->entries[last];
    ledger->n_entries = last;
}

const char *ledger_reason(const struct ledger *ledger, const struct ledger_entry *entry)
{
    const char *reason = ledger->reasons[entry->loss % LEDGER_REASONS];
    bool is_kept = ledger->n_losses - entry->loss < LEDGER_REASONS;
    return is_kept && memchr(reason, '\0', LEDGER_REASON_BYTES) ? reason
                                                                : "an earlier engine ended";
}

uint32_t ledger_record_loss(struct ledger *ledger, const char *reason)
{
    uint32_t loss = ++ledger->n_losses, n_lost = 0;
    snprintf(ledger->reasons[loss % LEDGER_REASONS], LEDGER_REASON_BYTES, "%s", reason);
    for (uint32_t i = ledger_count(ledger); i-- > 0;) {
        struct ledger_entry *entry = &ledger->entries[i];
        entry->name[LEDGER_NAME_BYTES - 1] = '\0';
        if (entry->loss == 0) {
            entry->loss = loss;
            n_lost++;
        }
    }
    return n_lost;
}

void ledger_record_exit(struct ledger *ledger)
{
    for (uint32_t i = ledger_count(ledger); i-- > 0;)
        if (ledger->entries[i].loss == 0)
            ledger_remove(ledger, &ledger->entries[i]);
}
