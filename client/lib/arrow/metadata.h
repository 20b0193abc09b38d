/* The keys and values that a schema may carry beside its format. */
#pragma once

#include <cJSON.h>

#include "gpuc_arrow.h"

/* Not ended by a NUL. `bytes` is NULL for a key that is absent. */
struct arrow_text {
    const char *bytes;
    int size;
};

struct arrow_text arrow_metadata_find(const struct ArrowSchema *schema, const char *key);
struct arrow_text arrow_extension_name(const struct ArrowSchema *schema);
bool arrow_text_is(struct arrow_text text, const char *other);
/* False unless `json` is an integer that a double, as cJSON reads it, cannot have rounded. */
bool arrow_json_integer(const cJSON *json, int64_t *integer);
