/* A failure in gpucli, described once where it starts. Functions return its status; the message is
 * either the library's or one made here. */
#pragma once

#include <errno.h>
#include <gpuc.h>
#include <string.h>

#include "common/try.h"

#define ARRAY_LEN(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

/* Starts zeroed. */
struct failure {
    gpuc_error library; /* what calls of libgpuc fill */
    char text[8192];    /* enough to name hundreds of columns */
    bool is_usage;      /* the command line is at fault */
};

/* Record a failure and give its status. */
#define FAIL(err, code, ...) (failure_set(err, __VA_ARGS__), code)
#define FAIL_MEMORY(err) FAIL(err, GPUC_E_MEMORY, "out of memory")
#define FAIL_ERRNO(err) FAIL(err, GPUC_E_IO, "%s", strerror(errno))
#define FAIL_USAGE(err, ...) ((err)->is_usage = true, FAIL(err, GPUC_E_INVALID, __VA_ARGS__))

/* The arguments may include the present message, to put a file's name before it. */
void failure_set(struct failure *err, const char *format, ...) PRINTF_LIKE(2, 3);
const char *failure_message(const struct failure *err);
void failure_clear(struct failure *err);
