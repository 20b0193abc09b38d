/* The daemon takes a dictionary only if it is sorted and unique and its offsets start at 0. This
 * makes one so, copying it only if it is not. */
#pragma once

#include "error.h"

/* Starts zeroed. */
struct sorted_dictionary {
    gpuc_dictionary strings;
    int32_t *recoded; /* the new code for each old one; NULL if they are the same */
    int64_t *own_offsets;
    char *own_bytes;
};

/* `given` must outlast `sorted`. */
gpuc_status sorted_dictionary_init(struct sorted_dictionary *sorted, const gpuc_dictionary *given,
                                   gpuc_error *err);
void sorted_dictionary_fini(struct sorted_dictionary *sorted);
