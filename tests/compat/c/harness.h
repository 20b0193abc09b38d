/* A daemon of the test's own, and a connection to it. The harness uses only the released header, so
 * that no change to the project's other tests reaches these. Helpers fail the running test. */
#pragma once

#include <check.h>
#include <gpuc.h>
#include <stdio.h>

#define COUNT(items) (sizeof(items) / sizeof((items)[0]))

#define assert_status(call, expected)                                                           \
    do {                                                                                        \
        gpuc_status given = (call);                                                             \
        ck_assert_msg(given == (expected), "%s gave status %d: %s", #call, given, err.message); \
        ck_assert_int_eq(err.status, given);                                                    \
        ck_assert(given == GPUC_OK || (err.message && *err.message));                           \
        gpuc_error_clear(&err);                                                                 \
    } while (0)
#define assert_ok(call) assert_status(call, GPUC_OK)

#define REQUEST(...) (&(gpuc_request){.size = sizeof(gpuc_request), __VA_ARGS__})

extern gpuc_connection *conn;
extern gpuc_error err;

/* Each program defines this, and the harness's main runs it. A test starts in an empty folder. */
void add_tests(TCase *tests);

/* Starts gpucd with the state folder "state", points GPUC_SOCKET at it, and sets `conn`. False if
 * it exits instead. */
bool daemon_try_start(const char *device);
/* The same, with the devices mock0 and mock1. */
void daemon_start(void);
/* Stops it through `conn`. It must exit with 0, which under ASan means that it leaked nothing. */
void daemon_stop(void);

/* These take paths within tests/compat. */
FILE *fixture_open(const char *path);
void fixture_copy(const char *path, const char *target);

/* Enough significant digits to tell any two floats apart, or few enough to allow for rounding. */
enum {
    EXACT = 17,
    ROUNDED = 5
};

/* Writes a value as `i64[2] 1 null`, or a table as `{a: i64[1] 7, b: str[1] "x"}`. */
void value_write(FILE *out, const gpuc_value *value, int digits);
/* Frees the value. */
void assert_value(gpuc_value *value, const char *expected);
/* Runs a pipeline and gives its results joined by "; ", or its failure as "error STATUS". The
 * caller frees the text. */
char *pipeline_answer(const char *text, int digits);
void assert_answer(const char *text, const char *expected);
/* Runs a file's pipelines in order. "> " begins one, "| " continues it, and "= " gives the answer
 * of each since the last answer. Other lines are comments. */
void assert_transcript(const char *path, int digits);
