/* How the library reports failures, and checks what every entry point is given. */
#pragma once

#include "common/try.h"
#include "gpuc.h"

/* Describes a failure in `err`, which may be NULL, and gives `code`. */
#define FAIL(err, code, ...) (error_set(err, code, __VA_ARGS__), code)
#define FAIL_MEMORY(err) FAIL(err, GPUC_E_MEMORY, "the client is out of memory")

/* Returns from the calling function if one of its pointer arguments is NULL. */
#define REQUIRE(err, pointer)                                                        \
    do {                                                                             \
        if (!(pointer))                                                              \
            return FAIL(err, GPUC_E_INVALID, "the argument `%s` is NULL", #pointer); \
    } while (0)

/* The arguments may include the message that `err` holds. */
void error_set(gpuc_error *err, gpuc_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Copies a caller's struct that begins with its size, or NULL, into this version's. */
gpuc_status options_read(void *ours, size_t our_bytes, const void *theirs, gpuc_error *err);
