/* One array in NumPy's format, as a file or as a member of an NPZ archive. */
#pragma once

#include "formats/codec.h"
#include "formats/utf8.h"

/* `array` points into `bytes` where it can, and else into memory of the reading's dataset. */
gpuc_status npy_decode(const struct reading *reading, struct byte_span bytes, gpuc_array *array,
                       struct failure *err);
