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

gpuc_status reading_progress(const struct reading *reading, uint64_t done_bytes,
                             struct failure *err)
{
    const struct file_set *files = reading->files;
    if (reading->options->progress &&
        !reading->options->progress(files->items[reading->file].bytes_before + done_bytes,
                                    files->size_bytes))
        return FAIL(err, GPUC_E_CANCELLED, "interrupted");
    return GPUC_OK;
}

gpuc_status reading_turn_to(struct reading *reading, size_t file, struct failure *err)
{
    TRY(file_set_open(reading->files, file, err));
    reading->file = file;
    reading->path = reading->files->items[file].path;
    reading->input = reading->files->items[file].input;
    return GPUC_OK;
}

const gpuc_value *reading_appends_to(const struct reading *reading)
{
    const struct destination *destination = reading->options->destination;
    return destination ? destination->existing : NULL;
}

bool extension_is_among(struct byte_span name, const char *const *extensions, size_t count)
{
    for (size_t i = 0; i < count && extensions[i]; i++)
        if (strlen(extensions[i]) == name.size &&
            strncasecmp(extensions[i], name.bytes, name.size) == 0)
            return true;
    return false;
}
