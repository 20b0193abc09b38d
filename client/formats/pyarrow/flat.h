/* A value as one run of bytes, which is how gpucli and the pyarrow bridge (gpuc/flat.py) pass it.
 *
 * The run is a list of parts, each an int64_t size and that many bytes, padded to a multiple of 8.
 * The first two are a version and the kind. Then each array has its name, type, shape, data,
 * validity, dictionary offsets and dictionary bytes. Text ends in a NUL; an absent part is empty.
 */
#pragma once

#include <stdio.h>

#include "formats/dataset.h"

/* The caller checks `file` for errors. */
void flat_write(FILE *file, const gpuc_value *value);
/* Fills the dataset with arrays that point into its mapping. */
gpuc_status flat_read(struct dataset *dataset, struct failure *err);
