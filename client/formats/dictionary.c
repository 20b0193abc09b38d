/* A column may hold as many distinct strings as rows, so the table spends a few bytes on each where
 * uthash would spend 56. */
#include "formats/dictionary.h"

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "formats/element.h"

gpuc_dictionary dictionary_view(const struct dictionary *dictionary)
{
    return (gpuc_dictionary){dictionary->count, (const int64_t *)dictionary->offsets.data,
                             dictionary->bytes.data};
}

static uint32_t *first_slot(const struct dictionary *dictionary, struct span text)
{
    return &dictionary->slots[XXH3_64bits(text.bytes, text.size) & (dictionary->n_slots - 1)];
}

static uint32_t *next_slot(const struct dictionary *dictionary, uint32_t *slot)
{
    return slot + 1 < dictionary->slots + dictionary->n_slots ? slot + 1 : dictionary->slots;
}

static bool grow(struct dictionary *dictionary)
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
    gpuc_dictionary view = dictionary_view(dictionary);
    for (int32_t code = 0; code < dictionary->count; code++) {
        uint32_t *slot = first_slot(dictionary, dictionary_entry(&view, code));
        while (*slot)
            slot = next_slot(dictionary, slot);
        *slot = (uint32_t)code + 1;
    }
    return true;
}

/* The slot that holds `text`, or the free one where it belongs. */
static uint32_t *find_slot(const struct dictionary *dictionary, struct span text)
{
    const int64_t *offsets = (const int64_t *)dictionary->offsets.data;
    uint32_t *slot = first_slot(dictionary, text);
    for (; *slot; slot = next_slot(dictionary, slot)) {
        int64_t start = offsets[*slot - 1];
        if ((size_t)(offsets[*slot] - start) == text.size &&
            memcmp(dictionary->bytes.data + start, text.bytes, text.size) == 0)
            break;
    }
    return slot;
}

gpuc_status dictionary_add(struct dictionary *dictionary, struct span text, int32_t *code,
                           struct failure *err)
{
    if ((size_t)dictionary->count >= dictionary->n_slots / 2 && !grow(dictionary))
        return FAIL_MEMORY(err);
    uint32_t *slot = find_slot(dictionary, text);
    if (*slot == 0) {
        int64_t end = (int64_t)(dictionary->bytes.size + text.size);
        if (dictionary->count == INT32_MAX)
            return FAIL(err, GPUC_E_LIMIT, "a column has more than %d distinct texts", INT32_MAX);
        if (!buffer_append(&dictionary->bytes, text.bytes, text.size) ||
            !buffer_append(&dictionary->offsets, &end, sizeof(end)))
            return FAIL_MEMORY(err);
        *slot = (uint32_t)++dictionary->count;
    }
    *code = (int32_t)(*slot - 1);
    return GPUC_OK;
}

gpuc_status dictionary_finish(struct dictionary *dictionary, struct dataset *dataset,
                              gpuc_dictionary *out, struct failure *err)
{
    static const int64_t no_offsets[] = {0};
    *out = (gpuc_dictionary){0, no_offsets, ""};
    if (dictionary->count > 0) {
        out->count = dictionary->count;
        out->offsets = dataset_adopt(dataset, buffer_take(&dictionary->offsets));
        out->bytes = dataset_adopt(dataset, buffer_take(&dictionary->bytes));
    }
    dictionary_fini(dictionary);
    return out->offsets && out->bytes ? GPUC_OK : FAIL_MEMORY(err);
}

void dictionary_fini(struct dictionary *dictionary)
{
    free(dictionary->bytes.data);
    free(dictionary->offsets.data);
    free(dictionary->slots);
    *dictionary = (struct dictionary){0};
}
