/* A value that is being exported to Arrow. Every array, children included, can be moved and
 * released by itself, so each holds a reference to the value. */
#pragma once

#include "type.h"

struct shared_value {
    _Atomic size_t n_references;
    gpuc_value *value;
    bool keeps_dictionaries;
    bool is_streamed; /* a stream has given its one batch */
};

struct shared_value *shared_value_ref(struct shared_value *shared);
void shared_value_unref(struct shared_value *shared);
/* The bytes that a str array's strings take with each row's written out in full. */
int64_t export_text_bytes(const gpuc_array *array);
