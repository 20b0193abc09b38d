/* Files of formats that gpucli does not read, told apart so that each is refused as what it is. */
#pragma once

#include "formats/codec.h"

/* For a file that starts as none of gpucli's formats does. Fails if it is of another known format,
 * or if it is binary and `must_be_text`. */
gpuc_status foreign_check_contents(const struct reading *reading, bool must_be_text,
                                   struct failure *err);
/* What to say of a file with an extension of another known format, or NULL. */
const char *foreign_advice(struct byte_span extension);
