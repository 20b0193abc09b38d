/* The daemon's messages: one line each on standard error, from any thread. Where that is systemd's
 * journal, a line carries its priority in place of the program's name and the level. */
#pragma once

#include "base/util.h"

/* Before any thread starts. Every line then names `space`, unless that is NULL; it must last. */
void log_init(const char *space);

void log_info(const char *format, ...) PRINTF_LIKE(1, 2);
void log_warning(const char *format, ...) PRINTF_LIKE(1, 2);
void log_error(const char *format, ...) PRINTF_LIKE(1, 2);
