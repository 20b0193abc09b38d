#include "dictionary.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "proto/contents.h"

static gpuc_status check(const gpuc_dictionary *dictionary, gpuc_error *err)
{
    if (dictionary->count < 0 || dictionary->count > INT32_MAX)
        return FAIL(err, GPUC_E_INVALID, "a dictionary cannot have %" PRId64 " strings",
                    dictionary->count);
    REQUIRE(err, dictionary->offsets);
    for (int64_t i = 0; i < dictionary->count; i++)
        if (dictionary->offsets[i] < 0 || dictionary->offsets[i] > dictionary->offsets[i + 1])
            return FAIL(err, GPUC_E_INVALID,
                        "the offsets of a dictionary are out of order at string %" PRId64, i);
    if (dictionary->offsets[dictionary->count] > dictionary->offsets[0])
        REQUIRE(err, dictionary->bytes);
    return GPUC_OK;
}

static int compare(const gpuc_dictionary *dictionary, int64_t a, int64_t b)
{
    return contents_compare_strings(dictionary->offsets, dictionary->bytes, a, b);
}

static int compare_codes(const void *a, const void *b, void *dictionary)
{
    return compare(dictionary, *(const int32_t *)a, *(const int32_t *)b);
}

static bool is_canonical(const gpuc_dictionary *dictionary)
{
    for (int64_t i = 1; i < dictionary->count; i++)
        if (compare(dictionary, i - 1, i) >= 0)
            return false;
    return dictionary->offsets[0] == 0;
}

static void copy_in_order(struct sorted_dictionary *sorted, const gpuc_dictionary *given,
                          const int32_t *order)
{
    int64_t count = 0, *offsets = sorted->own_offsets;
    for (int64_t i = 0; i < given->count; i++) {
        if (i == 0 || compare(given, order[i - 1], order[i]) != 0) {
            const int64_t *old = given->offsets + order[i];
            int64_t length = old[1] - old[0];
            if (length)
                memcpy(sorted->own_bytes + offsets[count], given->bytes + old[0], (size_t)length);
            offsets[count + 1] = offsets[count] + length;
            count++;
        }
        sorted->recoded[order[i]] = (int32_t)(count - 1);
    }
    sorted->strings = (gpuc_dictionary){count, offsets, sorted->own_bytes};
}

static gpuc_status sort(struct sorted_dictionary *sorted, const gpuc_dictionary *given,
                        gpuc_error *err)
{
    size_t count = (size_t)given->count;
    sorted->recoded = calloc(count, sizeof(int32_t));
    sorted->own_offsets = calloc(count + 1, sizeof(int64_t));
    sorted->own_bytes = malloc((size_t)(given->offsets[count] - given->offsets[0]) + 1);
    if (!sorted->recoded || !sorted->own_offsets || !sorted->own_bytes)
        return FAIL_MEMORY(err);
    int32_t *order = calloc(count, sizeof(*order));
    if (!order)
        return FAIL_MEMORY(err);
    for (size_t i = 0; i < count; i++)
        order[i] = (int32_t)i;
    qsort_r(order, count, sizeof(*order), compare_codes, (void *)given);
    copy_in_order(sorted, given, order);
    free(order);
    return GPUC_OK;
}

gpuc_status sorted_dictionary_init(struct sorted_dictionary *sorted, const gpuc_dictionary *given,
                                   gpuc_error *err)
{
    static const int64_t no_offsets[] = {0};
    if (given->count == 0) {
        sorted->strings = (gpuc_dictionary){0, no_offsets, ""};
        return GPUC_OK;
    }
    TRY(check(given, err));
    sorted->strings = *given;
    return is_canonical(given) ? GPUC_OK : sort(sorted, given, err);
}

void sorted_dictionary_fini(struct sorted_dictionary *sorted)
{
    free(sorted->recoded);
    free(sorted->own_offsets);
    free(sorted->own_bytes);
}
