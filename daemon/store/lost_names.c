#include "store/lost_names.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "base/util.h"

uint32_t lost_names_count(const struct lost_names *lost_names)
{
    uint32_t count = lost_names->n_entries;
    return MIN(count, LOST_NAMES_CAPACITY);
}

struct lost_names_entry *lost_names_add(struct lost_names *lost_names, const char *name)
{
    uint32_t count = lost_names_count(lost_names);
    size_t size_bytes = strlen(name) + 1;
    if (count == LOST_NAMES_CAPACITY || size_bytes > LOST_NAMES_NAME_BYTES)
        return NULL;
    struct lost_names_entry *entry = &lost_names->entries[count];
    entry->loss = 0;
    memcpy(entry->name, name, size_bytes);
    lost_names->n_entries = count + 1;
    return entry;
}

void lost_names_remove(struct lost_names *lost_names, struct lost_names_entry *entry)
{
    uint32_t last = MAX(lost_names_count(lost_names), 1) - 1;
    *entry = lost_names->entries[last];
    lost_names->n_entries = last;
}

const char *lost_names_reason(const struct lost_names *lost_names,
                              const struct lost_names_entry *entry)
{
    const char *reason = lost_names->reasons[entry->loss % LOST_NAMES_REASONS];
    bool is_kept = lost_names->n_losses - entry->loss < LOST_NAMES_REASONS;
    return is_kept && memchr(reason, '\0', LOST_NAMES_REASON_BYTES) ? reason
                                                                    : "an earlier engine ended";
}

uint32_t lost_names_record_loss(struct lost_names *lost_names, const char *reason)
{
    uint32_t loss = ++lost_names->n_losses, n_lost = 0;
    snprintf(lost_names->reasons[loss % LOST_NAMES_REASONS], LOST_NAMES_REASON_BYTES, "%s", reason);
    for (uint32_t i = lost_names_count(lost_names); i-- > 0;) {
        struct lost_names_entry *entry = &lost_names->entries[i];
        entry->name[LOST_NAMES_NAME_BYTES - 1] = '\0';
        if (entry->loss == 0) {
            entry->loss = loss;
            n_lost++;
        }
    }
    return n_lost;
}

void lost_names_record_exit(struct lost_names *lost_names)
{
    for (uint32_t i = lost_names_count(lost_names); i-- > 0;)
        if (lost_names->entries[i].loss == 0)
            lost_names_remove(lost_names, &lost_names->entries[i]);
}
