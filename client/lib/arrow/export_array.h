/* A value's contents as an ArrowArray. */
#pragma once

#include "shared_value.h"

/* False when out of memory, and `out` is then released. */
bool export_array(struct shared_value *shared, struct ArrowArray *out);
