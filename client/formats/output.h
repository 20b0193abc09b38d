/* A file to write. A regular file is written under a temporary name beside it and renamed once it
 * is whole, so a failure leaves what was there. Devices and pipes are written directly. One output
 * is open at a time. */
#pragma once

#include <stdio.h>

#include "formats/failure.h"

struct output {
    FILE *file;   /* what a writer writes to; it need not check for errors */
    FILE *target; /* the same, or the file under the compression */
    char *path;   /* the name to take at the end, or NULL if written directly */
};

/* "-" is standard output. Messages leave naming the file to the caller. */
gpuc_status output_open(struct output *output, const char *path, bool gzip, struct failure *err);
/* Closes the output, even one that failed to open. It is kept only if `status`, that of the
 * writing, is GPUC_OK and every byte arrived. */
gpuc_status output_close(struct output *output, gpuc_status status, struct failure *err);
/* Removes the temporary file, if there is one. Safe in a signal handler. */
void output_abandon(void);
