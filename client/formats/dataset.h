/* An array or table read from a file, with the memory that it points into. */
#pragma once

#include "common/buffer.h"
#include "formats/failure.h"

/* Starts zeroed. */
struct dataset {
    gpuc_value value;   /* ready to upload */
    gpuc_array *arrays; /* those of `value`, for a reader to fill */
    bool is_bundle;     /* `value` is not a table, but named arrays of any shapes */
    bool is_delivered;  /* there is no `value`: the reader has given the destination its name */
    struct byte_buffer blocks;
    void *mapping; /* of the file, where arrays point straight into it */
    size_t mapping_bytes;
};

/* Gives the dataset `n_arrays` zeroed arrays. */
gpuc_status dataset_shape(struct dataset *dataset, gpuc_kind kind, size_t n_arrays,
                          struct failure *err);
/* Zeroed memory that lasts as long as the dataset, or NULL. */
void *dataset_alloc(struct dataset *dataset, size_t count, size_t size_bytes);
/* Takes over memory from malloc and returns it, or frees it and returns NULL. Accepts NULL. */
void *dataset_adopt(struct dataset *dataset, void *block);
void dataset_fini(struct dataset *dataset);
