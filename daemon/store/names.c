#include "store/names.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "proto/near_name.h"

struct name *names_find(const struct names *names, const char *text)
{
    struct name *name = NULL;
    HASH_FIND_STR(names->table, text, name);
    return name;
}

static struct name *add_name(struct names *names, const char *text)
{
    size_t length = strlen(text);
    struct name *name = calloc(1, sizeof(*name) + length + 1);
    if (!name)
        return NULL;
    memcpy(name->text, text, length + 1);
    name->copy_time = ++names->clock;
    HASH_ADD_KEYPTR(hh, names->table, name->text, length, name);
    if (name->hh.tbl)
        return name;
    free(name);
    return NULL;
}

enum status names_track_losses(struct names *names, struct lost_names *lost_names,
                               struct error *err)
{
    names->lost_names = lost_names;
    for (uint32_t i = 0; i < lost_names_count(lost_names);) {
        struct lost_name *entry = &lost_names->entries[i];
        if (!memchr(entry->name, '\0', sizeof(entry->name)) || names_find(names, entry->name)) {
            lost_names_remove(lost_names, entry);
            continue;
        }
        struct name *name = add_name(names, entry->name);
        if (!name)
            return FAIL_MEMORY(err);
        name->entry = entry;
        i++;
    }
    return OK;
}

bool name_is_lost(const struct name *name)
{
    return name->entry && !name->value;
}

enum status names_check_not_lost(const struct names *names, const char *text, struct error *err)
{
    const struct name *name = names_find(names, text);
    if (name && name_is_lost(name))
        return FAIL(err, E_NOT_FOUND, "'%s' was lost when %s", text,
                    lost_names_reason(names->lost_names, name->entry));
    return OK;
}

static void update_lost_names(struct names *names, struct name *name)
{
    struct lost_name *entry = name->entry;
    if (name->value && entry) {
        entry->loss = 0;
    } else if (name->value) {
        name->entry = lost_names_add(names->lost_names, name->text);
    } else if (entry) {
        lost_names_remove(names->lost_names, entry);
        struct name *moved = names_find(names, entry->name);
        if (moved)
            moved->entry = entry;
        name->entry = NULL;
    }
}

struct name *names_claim(struct names *names, const char *text, enum claim_kind kind,
                         struct claim *claim)
{
    struct name *name = names_find(names, text);
    if (!name)
        name = add_name(names, text);
    if (!name)
        return NULL;
    assert(!name->claims[kind]);
    name->claims[kind] = claim;
    return name;
}

void names_set(struct names *names, struct name *name, struct value *value)
{
    names->count += (value != NULL) - (name->value != NULL);
    name->changed |= value != name->value;
    value_unref(name->value);
    name->value = value;
    if (names->lost_names)
        update_lost_names(names, name);
}

void names_release(struct names *names, struct name *name, enum claim_kind kind)
{
    name->claims[kind] = NULL;
    if (!name->value && !name->entry && !name->claims[CLAIM_VALUE] &&
        !name->claims[CLAIM_SAVED_COPY]) {
        HASH_DEL(names->table, name);
        free(name);
    }
    task_wake(&names->released);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(const struct name *const *)a)->text, (*(const struct name *const *)b)->text);
}

const struct name **names_sorted(const struct names *names)
{
    const struct name **sorted = calloc((size_t)names->count + 1, sizeof(const struct name *));
    if (!sorted)
        return NULL;
    size_t count = 0;
    for (const struct name *name = names->table; name; name = name->hh.next)
        if (name->value)
            sorted[count++] = name;
    qsort(sorted, count, sizeof(const struct name *), compare_names);
    return sorted;
}

bool names_are_saved(const struct names *names)
{
    const struct name *name = names->table;
    while (name && (!name->value || (name->copy && !name->changed)))
        name = name->hh.next;
    return !name;
}

void names_fini(struct names *names)
{
    struct name *name = names->table;
    HASH_CLEAR(hh, names->table);
    while (name) {
        struct name *next = name->hh.next;
        value_unref(name->value);
        saved_copy_unref(name->copy);
        free(name);
        name = next;
    }
    names->count = 0;
}

void names_consider(const struct names *names, struct near_name *near, enum name_kinds kinds)
{
    enum {
        MAX_CONSIDERED = 4096
    };
    if (HASH_COUNT(names->table) > MAX_CONSIDERED)
        return;
    for (const struct name *name = names->table; name; name = name->hh.next)
        if (name->value &&
            kinds & (value_is_data(name->value) ? NAMES_OF_DATA : NAMES_OF_FUNCTIONS))
            near_name_consider(near, name->text);
}
