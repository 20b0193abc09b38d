/* What gpucli asks of the helper, as gpuc/files.py describes it. Delete it even after a failure. */
#pragma once

#include <cJSON.h>

#include "formats/codec.h"

gpuc_status helper_request_read(const struct reading *reading, const char *format, cJSON **request,
                                struct failure *err);
gpuc_status helper_request_write(const char *format, cJSON **request, struct failure *err);
