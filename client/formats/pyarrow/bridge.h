/* Runs gpuc/files.py, the part of the Python package that serves gpucli. */
#pragma once

#include "formats/failure.h"

/* `arguments` ends in NULL. What the helper says on standard error is the message of a failure, or
 * else goes to `note`, a line at a time. */
struct helper_run {
    const char *const *arguments;
    int in_fd, out_fd;
    void (*note)(const void *context, const char *line);
    const void *note_context;
};

/* Uses $GPUC_PYTHON, or else the first that has the package and pyarrow: the python3 beside gpucli,
 * then the one on PATH. */
gpuc_status helper_run(const struct helper_run *run, struct failure *err);
