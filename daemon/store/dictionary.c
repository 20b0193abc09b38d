#include "store/dictionary.h"

#include <inttypes.h>
#include <stdlib.h>

#include "store/host_account.h"

static struct dictionary *allocate(struct dictionary_facts facts, size_t room_bytes)
{
    static _Atomic uint64_t last_id;
    struct dictionary *made = malloc(sizeof(*made) + room_bytes);
    if (made)
        *made = (struct dictionary){1, ++last_id, facts};
    return made;
}

static size_t host_footprint(struct dictionary_facts facts)
{
    return sizeof(struct dictionary) + dictionary_size_bytes(facts);
}

enum status dictionary_new_on_host(int64_t count, size_t size_bytes, struct dictionary **dictionary,
                                   struct error *err)
{
    const struct dictionary_facts facts = {count, size_bytes, true, true};
    TRY(host_account_take(host_footprint(facts), "a dictionary", err));
    struct dictionary *made = allocate(facts, dictionary_size_bytes(facts));
    if (!made) {
        host_account_refund(host_footprint(facts));
        return FAIL_MEMORY(err);
    }
    made->offsets = (const uint64_t *)(made + 1);
    made->bytes = (const char *)(made->offsets + count + 1);
    *dictionary = made;
    return OK;
}

struct dictionary *dictionary_new(struct dictionary_facts facts)
{
    return allocate(facts, 0);
}

enum status dictionary_new_unwritten(struct device *device, uint64_t count, uint64_t size_bytes,
                                     struct dictionary **dictionary, struct error *err)
{
    if (count > MAX_ENTRIES)
        return FAIL(err, E_LIMIT, "a dictionary holds under 2^31 texts, not %" PRIu64, count);
    if (size_bytes > MAX_ELEMENTS)
        return FAIL(err, E_LIMIT, "a dictionary of %s is too large", size_text(size_bytes).text);
    struct dictionary *made = dictionary_new((struct dictionary_facts){(int64_t)count, size_bytes});
    const uint64_t sizes_bytes[] = {
        [DICTIONARY_OFFSETS] = (count + 1) * sizeof(int64_t), [DICTIONARY_BYTES] = size_bytes};
    for (size_t part = 0; made && part < ARRAY_LEN(sizes_bytes); part++)
        made->parts[part] = (struct view){buffer_new(device, sizes_bytes[part]), {.strides = {1}}};
    if (!made || !made->parts[DICTIONARY_OFFSETS].buffer || !made->parts[DICTIONARY_BYTES].buffer) {
        dictionary_unref(made);
        return FAIL_MEMORY(err);
    }
    *dictionary = made;
    return OK;
}

struct dictionary *dictionary_ref(struct dictionary *dictionary)
{
    if (dictionary)
        dictionary->refs++;
    return dictionary;
}

void dictionary_unref(struct dictionary *dictionary)
{
    if (!dictionary || --dictionary->refs > 0)
        return;
    if (dictionary_is_on_host(dictionary))
        host_account_refund(host_footprint(dictionary->facts));
    for (int part = 0; part < DICTIONARY_PARTS; part++)
        buffer_unref(dictionary->parts[part].buffer);
    free(dictionary);
}

void dictionary_add_part(struct dictionary *dictionary, enum dictionary_part part, struct view view)
{
    if (!dictionary->parts[part].buffer)
        dictionary->parts[part] = (struct view){buffer_ref(view.buffer), view.layout};
}
