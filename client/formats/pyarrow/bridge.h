/* The bridge to pyarrow: runs gpuc/files.py, from the Python package, in a child process. */
#pragma once

#include <cJSON.h>

#include "formats/failure.h"

/* What the child writes to standard error is the message of a failure, or else goes to `note`, a
 * line at a time. */
struct bridge_call {
    const cJSON *request; /* as gpuc/files.py describes it */
    int in_fd, out_fd;
    void (*note)(void *context, const char *line);
    /* Unless NULL, takes each line of standard output in place of `out_fd`. Giving false makes the
     * child fail when it next writes one. */
    bool (*hear)(void *context, const char *line);
    void *context;
};

/* Uses $GPUC_PYTHON, or else the first that has the package and pyarrow: the python3 beside gpucli,
 * then the one on PATH. */
gpuc_status bridge_run(const struct bridge_call *call, struct failure *err);
