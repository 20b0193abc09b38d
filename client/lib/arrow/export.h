/* From a value to Arrow. Every schema and array, children included, can be moved and released by
 * itself, so each array holds a reference to the value. */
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
/* The bytes of a str array's strings, spelt out. */
int64_t export_text_bytes(const gpuc_array *array);

/* False when out of memory, and `out` is then released. */
bool export_schema(const struct shared_value *shared, struct ArrowSchema *out);
bool export_array(struct shared_value *shared, struct ArrowArray *out);
