/* Gives each distinct string a code, in order of first appearance, and keeps one copy of it. */
#pragma once

#include "common/buffer.h"
#include "gpuc.h"

/* Starts zeroed. */
struct dictionary_builder {
    struct byte_buffer bytes;
    struct byte_buffer offsets; /* int64_t, as in gpuc_dictionary */
    uint32_t *slots;            /* an open hash table of code + 1, with 0 for a free slot */
    size_t n_slots;
    int32_t count;
    int64_t n_entered;   /* by dictionary_enter */
    bool allows_repeats; /* it has stopped looking strings up */
};

/* Fails with GPUC_E_MEMORY, or with GPUC_E_LIMIT when the codes run out. */
gpuc_status dictionary_code(struct dictionary_builder *dictionary, const char *bytes, size_t size,
                            int32_t *code);
/* The same for the rows of a column. If tens of thousands have come and nearly all were new, each
 * later one gets an entry of its own unsought, after which dictionary_code must not be used. */
gpuc_status dictionary_enter(struct dictionary_builder *dictionary, const char *bytes, size_t size,
                             int32_t *code);
/* Leaves it empty, and keeps its memory. */
void dictionary_clear(struct dictionary_builder *dictionary);
/* Good until the next change. */
gpuc_dictionary dictionary_view(const struct dictionary_builder *dictionary);
void dictionary_fini(struct dictionary_builder *dictionary);
