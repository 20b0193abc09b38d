/* A value's types as an ArrowSchema. */
#pragma once

#include "shared_value.h"

/* False when out of memory, and `out` is then released. */
bool export_schema(const struct shared_value *shared, struct ArrowSchema *out);
