/* A column may hold as many distinct strings as rows, so the table spends a few bytes on each where
 * uthash would spend 56. */
#include "common/dictionary.h"

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "common/try.h"

enum {
    TRIAL_ENTRIES = 1 << 16 /* how many show whether looking strings up saves anything */
};

gpuc_dictionary dictionary_view(const struct dictionary_builder *dictionary)
{
    return (gpuc_dictionary){dictionary->count, (const int64_t *)dictionary->offsets.data,
                             dictionary->bytes.data};
}

static uint32_t *first_slot(const struct dictionary_builder *dictionary, const char *bytes,
                            size_t size)
{
    return &dictionary->slots[XXH3_64bits(bytes, size) & (dictionary->n_slots - 1)];
}

static uint32_t *next_slot(const struct dictionary_builder *dictionary, uint32_t *slot)
{
    return slot + 1 < dictionary->slots + dictionary->n_slots ? slot + 1 : dictionary->slots;
}

static bool grow(struct dictionary_builder *dictionary)
{
    const int64_t start = 0;
    if (dictionary->offsets.size == 0 &&
        !buffer_append(&dictionary->offsets, &start, sizeof(start)))
        return false;
    size_t n_slots = dictionary->n_slots ? 2 * dictionary->n_slots : 64;
    uint32_t *slots = calloc(n_slots, sizeof(*slots));
    if (!slots)
        return false;
    free(dictionary->slots);
    dictionary->slots = slots;
    dictionary->n_slots = n_slots;
    const int64_t *offsets = (const int64_t *)dictionary->offsets.data;
    for (int32_t code = 0; code < dictionary->count; code++) {
        uint32_t *slot = first_slot(dictionary, dictionary->bytes.data + offsets[code],
                                    (size_t)(offsets[code + 1] - offsets[code]));
        while (*slot)
            slot = next_slot(dictionary, slot);
        *slot = (uint32_t)code + 1;
    }
    return true;
}

/* The slot that holds the string, or the free one where it belongs. */
static uint32_t *find_slot(const struct dictionary_builder *dictionary, const char *bytes,
                           size_t size)
{
    const int64_t *offsets = (const int64_t *)dictionary->offsets.data;
    uint32_t *slot = first_slot(dictionary, bytes, size);
    for (; *slot; slot = next_slot(dictionary, slot)) {
        int64_t start = offsets[*slot - 1];
        if ((size_t)(offsets[*slot] - start) == size &&
            memcmp(dictionary->bytes.data + start, bytes, size) == 0)
            break;
    }
    return slot;
}

static gpuc_status add_entry(struct dictionary_builder *dictionary, const char *bytes, size_t size)
{
    int64_t end = (int64_t)(dictionary->bytes.size + size);
    if (dictionary->count == INT32_MAX)
        return GPUC_E_LIMIT;
    if (!buffer_append(&dictionary->bytes, bytes, size) ||
        !buffer_append(&dictionary->offsets, &end, sizeof(end)))
        return GPUC_E_MEMORY;
    dictionary->count++;
    return GPUC_OK;
}

gpuc_status dictionary_code(struct dictionary_builder *dictionary, const char *bytes, size_t size,
                            int32_t *code)
{
    if ((size_t)dictionary->count >= dictionary->n_slots / 2 && !grow(dictionary))
        return GPUC_E_MEMORY;
    uint32_t *slot = find_slot(dictionary, bytes, size);
    if (*slot == 0) {
        TRY(add_entry(dictionary, bytes, size));
        *slot = (uint32_t)dictionary->count;
    }
    *code = (int32_t)(*slot - 1);
    return GPUC_OK;
}

gpuc_status dictionary_enter(struct dictionary_builder *dictionary, const char *bytes, size_t size,
                             int32_t *code)
{
    if (dictionary->count == TRIAL_ENTRIES && dictionary->n_entered < TRIAL_ENTRIES * 9 / 8)
        dictionary->allows_repeats = true;
    dictionary->n_entered++;
    if (!dictionary->allows_repeats)
        return dictionary_code(dictionary, bytes, size, code);
    *code = dictionary->count;
    return add_entry(dictionary, bytes, size);
}

void dictionary_clear(struct dictionary_builder *dictionary)
{
    if (dictionary->count == 0)
        return;
    memset(dictionary->slots, 0, dictionary->n_slots * sizeof(*dictionary->slots));
    dictionary->bytes.size = 0;
    dictionary->offsets.size = sizeof(int64_t);
    dictionary->n_entered = dictionary->count = 0;
    dictionary->allows_repeats = false;
}

void dictionary_fini(struct dictionary_builder *dictionary)
{
    free(dictionary->bytes.data);
    free(dictionary->offsets.data);
    free(dictionary->slots);
    *dictionary = (struct dictionary_builder){0};
}
