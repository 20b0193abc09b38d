#include "error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char no_memory[] = "the client has no memory to describe the failure";

void error_set(gpuc_error *err, gpuc_status status, const char *format, ...)
{
    if (!err)
        return;
    char *message;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&message, format, args);
    va_end(args);
    gpuc_error_clear(err);
    *err = (gpuc_error){status, length < 0 ? no_memory : message};
}

void gpuc_error_clear(gpuc_error *err)
{
    if (!err)
        return;
    if (err->message != no_memory)
        free((char *)err->message);
    *err = (gpuc_error){0};
}

gpuc_status options_read(void *ours, size_t our_bytes, const void *theirs, gpuc_error *err)
{
    memset(ours, 0, our_bytes);
    if (!theirs)
        return GPUC_OK;
    size_t their_bytes = *(const size_t *)theirs;
    if (their_bytes < sizeof(size_t) || their_bytes % sizeof(size_t))
        return FAIL(err, GPUC_E_INVALID, "a struct's `size` is %zu: set it to the struct's sizeof",
                    their_bytes);
    for (size_t i = our_bytes; i < their_bytes; i++)
        if (((const char *)theirs)[i])
            return FAIL(err, GPUC_E_UNSUPPORTED, "an option is set that libgpuc %s does not know",
                        gpuc_version());
    memcpy(ours, theirs, their_bytes < our_bytes ? their_bytes : our_bytes);
    return GPUC_OK;
}
