/* The bridge to pyarrow: runs gpuc/files.py, from the Python package, in a child process. */
#pragma once

#include "formats/failure.h"

/* `arguments` ends in NULL. What the child writes to standard error is the message of a failure, or
 * else goes to `note`, a line at a time. */
struct bridge_call {
    const char *const *arguments;
    int in_fd, out_fd;
    void (*note)(const void *context, const char *line);
    const void *note_context;
};

/* Uses $GPUC_PYTHON, or else the first that has the package and pyarrow: the python3 beside gpucli,
 * then the one on PATH. */
gpuc_status bridge_run(const struct bridge_call *call, struct failure *err);
