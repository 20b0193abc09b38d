#include "store/lost_names.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "base/util.h"

uint32_t lost_names_count(const struct lost_names *list)
{
    uint32_t count = list->n_entries;
    return MIN(count, LOST_NAMES_CAPACITY);
}

struct lost_name *lost_names_add(struct lost_names *list, const char *name)
{
    uint32_t count = lost_names_count(list);
    size_t size_bytes = strlen(name) + 1;
    if (count == LOST_NAMES_CAPACITY || size_bytes > LOST_NAME_BYTES)
        return NULL;
    struct lost_name *entry = &list->entries[count];
    entry->loss = 0;
    memcpy(entry->name, name, size_bytes);
    list->n_entries = count + 1;
    return entry;
}

void lost_names_remove(struct lost_names *list, struct lost_name *entry)
{
    uint32_t last = MAX(lost_names_count(list), 1) - 1;
    *entry = list->entries[last];
    list->n_entries = last;
}

const char *lost_names_reason(const struct lost_names *list, const struct lost_name *entry)
{
    const char *reason = list->reasons[entry->loss % LOST_NAMES_REASONS];
    bool is_kept = list->n_losses - entry->loss < LOST_NAMES_REASONS;
    return is_kept && memchr(reason, '\0', LOST_NAMES_REASON_BYTES) ? reason
                                                                    : "an earlier engine ended";
}

uint32_t lost_names_record_loss(struct lost_names *list, const char *reason)
{
    uint32_t loss = ++list->n_losses, n_lost = 0;
    snprintf(list->reasons[loss % LOST_NAMES_REASONS], LOST_NAMES_REASON_BYTES, "%s", reason);
    for (uint32_t i = lost_names_count(list); i-- > 0;) {
        struct lost_name *entry = &list->entries[i];
        entry->name[LOST_NAME_BYTES - 1] = '\0';
        if (entry->loss == 0) {
            entry->loss = loss;
            n_lost++;
        }
    }
    return n_lost;
}

void lost_names_record_exit(struct lost_names *list)
{
    for (uint32_t i = lost_names_count(list); i-- > 0;)
        if (list->entries[i].loss == 0)
            lost_names_remove(list, &list->entries[i]);
}
