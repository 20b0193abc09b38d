#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>

void error_setv(struct error *err, enum status status, const char *format, va_list args)
{
    if (err->status != OK)
        return;
    err->status = status;
    if (vasprintf(&err->message, format, args) < 0)
        err->message = NULL;
}

void error_set(struct error *err, enum status status, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    error_setv(err, status, format, args);
    va_end(args);
}

enum status error_copy(struct error *err, const struct error *from)
{
    if (from->status != OK)
        error_set(err, from->status, "%s", error_message(from));
    return from->status;
}

const char *error_message(const struct error *err)
{
    if (err->message)
        return err->message;
    return err->status == OK ? "" : OUT_OF_HOST_MEMORY;
}

void error_clear(struct error *err)
{
    free(err->message);
    *err = (struct error){0};
}
