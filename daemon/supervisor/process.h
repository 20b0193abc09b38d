/* The daemon's place in the system: its limits, and going into the background. */
#pragma once

#include "base/error.h"

/* Each connection takes a descriptor. */
void process_raise_file_limit(void);

/* Continues in a child that has a session of its own and only the standard streams. The parent
 * exits with 0 when the child calls process_report_ready, or with 1 if it ends first. */
enum status process_detach(int *ready_fd, struct error *err);
void process_report_ready(int ready_fd);
