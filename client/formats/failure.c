#include "formats/failure.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void failure_set(struct failure *err, const char *format, ...)
{
    char text[sizeof(err->text)];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof(text), format, args);
    va_end(args);
    memcpy(err->text, text, strlen(text) + 1);
}

const char *failure_message(const struct failure *err)
{
    return !err->text[0] && err->library.message ? err->library.message : err->text;
}

void failure_clear(struct failure *err)
{
    gpuc_error_clear(&err->library);
    err->text[0] = '\0';
    err->is_usage = false;
}
