/* A profile as a file in Chrome's trace event format, which Perfetto and chrome://tracing open. */
#pragma once

#include "cli/cli.h"

/* Each device is a track, and each of the job's steps a span on it. */
gpuc_status timeline_write(const gpuc_job *job, const char *path, struct failure *err);
