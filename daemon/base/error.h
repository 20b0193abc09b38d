/* A failure, described once where it starts. Functions return a status and fill the caller's
 * error; the first failure recorded wins, so clean-up code cannot hide the cause. */
#pragma once

#include <stdarg.h>

#include "base/util.h"
#include "proto/codes.h"

/* Starts zeroed. Owns its message, which may be long (a compiler's log) and span lines. */
struct error {
    enum status status;
    char *message;
};

#define OUT_OF_HOST_MEMORY "the daemon is out of host memory"

/* Records a failure and gives `code`. */
#define FAIL(err, code, ...) (error_set(err, code, __VA_ARGS__), code)
#define FAIL_MEMORY(err) FAIL(err, E_MEMORY, OUT_OF_HOST_MEMORY)

/* Returns from the calling function unless `call` gives OK. */
#define TRY(call)                        \
    do {                                 \
        enum status try_status = (call); \
        if (try_status != OK)            \
            return try_status;           \
    } while (0)

void error_set(struct error *err, enum status status, const char *format, ...) PRINTF_LIKE(3, 4);
void error_setv(struct error *err, enum status status, const char *format, va_list args);
/* Records `from` in `err`, if it is a failure, and gives its status. */
enum status error_copy(struct error *err, const struct error *from);
/* Never NULL. */
const char *error_message(const struct error *err);
void error_clear(struct error *err);
