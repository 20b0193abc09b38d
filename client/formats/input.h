/* A file to read. Readers may map it and go through it more than once, so what comes from a pipe is
 * first copied to a temporary file with no name. */
#pragma once

#include "formats/failure.h"

struct input {
    int fd; /* a regular file, whose contents start at offset 0 */
    size_t size_bytes;
    bool opens_again; /* its path would give the same contents */
};

/* "-" is standard input. Messages leave naming the file to the caller. */
gpuc_status input_open(struct input *input, const char *path, struct failure *err);
void input_close(struct input *input);
/* Maps all of a file that is not empty, to be read only. Undo it with munmap. */
gpuc_status input_map(const struct input *input, void **bytes, struct failure *err);

/* What messages call the file. */
const char *input_label(const char *path);
/* Source text, without a byte order mark. The caller frees it. */
gpuc_status input_read_text(const char *path, char **text, struct failure *err);
