/* Gives each distinct string a code, in order of first appearance, and keeps one copy of it. */
#pragma once

#include "formats/dataset.h"
#include "formats/utf8.h"

/* Starts zeroed. */
struct dictionary {
    struct buffer bytes;
    struct buffer offsets; /* int64_t, as in gpuc_dictionary */
    uint32_t *slots;       /* an open hash table of code + 1, with 0 for a free slot */
    size_t n_slots;
    int32_t count;
};

gpuc_status dictionary_add(struct dictionary *dictionary, struct span text, int32_t *code,
                           struct failure *err);
/* Good until the next change. */
gpuc_dictionary dictionary_view(const struct dictionary *dictionary);
/* Hands the strings to `dataset`, describes them in `out`, and leaves the dictionary empty. */
gpuc_status dictionary_finish(struct dictionary *dictionary, struct dataset *dataset,
                              gpuc_dictionary *out, struct failure *err);
void dictionary_fini(struct dictionary *dictionary);
