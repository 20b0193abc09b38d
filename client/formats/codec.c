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

bool extension_is_among(struct byte_span name, const char *const *extensions, size_t count)
{
    for (size_t i = 0; i < count && extensions[i]; i++)
        if (strlen(extensions[i]) == name.size &&
            strncasecmp(extensions[i], name.bytes, name.size) == 0)
            return true;
    return false;
}
