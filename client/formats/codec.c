#include "formats/codec.h"

#include <stdarg.h>

void reading_note(const struct reading *reading, const char *format, ...)
{
    char message[512];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof(message), format, args);
    va_end(args);
    if (reading->options->note)
        reading->options->note(input_label(reading->path), message);
}
