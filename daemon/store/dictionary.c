#include "store/dictionary.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "store/host_account.h"

int text_compare(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t shared = MIN(a_length, b_length);
    int order = shared ? memcmp(a, b, shared) : 0;
    return order ? order : (a_length > b_length) - (a_length < b_length);
}

static enum status check_texts(const struct dictionary *dictionary, size_t size_bytes,
                               struct error *err)
{
    const uint64_t *at = dictionary->offsets;
    if (at[0] != 0 || at[dictionary->count] != size_bytes)
        return FAIL(err, E_INVALID, "a dictionary's offsets must run from 0 to its %zu bytes",
                    size_bytes);
    for (int32_t i = 0; i < dictionary->count; i++)
        if (at[i + 1] < at[i])
            return FAIL(err, E_INVALID, "dictionary text %d ends before it starts", i);
    for (int32_t i = 1; i < dictionary->count; i++)
        if (text_compare(dictionary->bytes + at[i - 1], at[i] - at[i - 1],
                         dictionary->bytes + at[i], at[i + 1] - at[i]) >= 0)
            return FAIL(err, E_INVALID, "dictionary text %d does not sort after the one before", i);
    return OK;
}

static size_t footprint(int64_t count, size_t size_bytes)
{
    return sizeof(struct dictionary) + ((size_t)count + 1) * sizeof(uint64_t) + size_bytes;
}

static void dictionary_free(struct dictionary *dictionary, size_t footprint_bytes)
{
    host_account_refund(footprint_bytes);
    free(dictionary);
}

enum status dictionary_new(int64_t count, const uint64_t *offsets, const char *bytes,
                           size_t size_bytes, struct dictionary **dictionary, struct error *err)
{
    if (count < 0 || count >= INT32_MAX)
        return FAIL(err, E_LIMIT, "a dictionary holds under 2^31 texts, not %" PRId64, count);
    size_t offsets_bytes = ((size_t)count + 1) * sizeof(*offsets);
    size_t footprint_bytes = footprint(count, size_bytes);
    TRY(host_account_take(footprint_bytes, "a dictionary", err));
    struct dictionary *made = malloc(footprint_bytes);
    if (!made) {
        host_account_refund(footprint_bytes);
        return FAIL_MEMORY(err);
    }
    uint64_t *own_offsets = (uint64_t *)(made + 1);
    char *own_bytes = (char *)own_offsets + offsets_bytes;
    own_offsets[0] = 0;
    if (count)
        memcpy(own_offsets, offsets, offsets_bytes);
    if (size_bytes)
        memcpy(own_bytes, bytes, size_bytes);
    static _Atomic uint64_t last_id;
    *made = (struct dictionary){1, (int32_t)count, own_offsets, own_bytes, ++last_id};

    enum status status = check_texts(made, size_bytes, err);
    if (status == OK)
        *dictionary = made;
    else
        dictionary_free(made, footprint_bytes);
    return status;
}

size_t dictionary_size_bytes(const struct dictionary *dictionary)
{
    return footprint(dictionary->count, dictionary->offsets[dictionary->count]);
}

struct dictionary *dictionary_ref(struct dictionary *dictionary)
{
    if (dictionary)
        dictionary->refs++;
    return dictionary;
}

void dictionary_unref(struct dictionary *dictionary)
{
    if (dictionary && --dictionary->refs == 0)
        dictionary_free(dictionary, dictionary_size_bytes(dictionary));
}
