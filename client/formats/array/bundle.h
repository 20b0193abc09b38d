/* What the formats of many named arrays share. */
#pragma once

#include "formats/failure.h"

/* Sorts the arrays by name, and fails if two have the same one. */
gpuc_status bundle_sort(gpuc_array *arrays, size_t count, struct failure *err);
