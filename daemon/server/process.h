/* The daemon's place in the system: its folders, its limits and going into the background. All of
 * it comes before any driver or thread starts. */
#pragma once

#include <limits.h>

#include "base/error.h"

/* Makes `path` and the folders above it, private to the user, and checks that it is writable. */
enum status process_make_folder(const char *path, struct error *err);
/* The folder for compiled kernels, in `path`; or NULL, after a warning, if there can be none. */
const char *process_cache_folder(char path[PATH_MAX]);
/* Each connection takes a descriptor. */
void process_raise_file_limit(void);

/* Continues in a child that has a session of its own and only the standard streams. The parent
 * exits with 0 when the child calls process_report_ready, or with 1 if it ends first. */
enum status process_detach(int *ready_fd, struct error *err);
void process_report_ready(int ready_fd);
