/* A test's own daemon and connection, and terse ways to ask it things.
 *
 * Values are compared as text: `3`, `[1.5, null, nan]`, `[[true], [false]]`, `["a", "b"]`, and
 * `{a: [1], b: [2]}` for a table. A float has the fewest digits that identify it in its type, so
 * 2.0 is `2`; dates and timestamps are their numbers. Several results are joined by "; ". */
#pragma once

#include <gpuc.h>

#include "support.h"
#include "value_text.h"

extern struct session {
    struct test_daemon daemon;
    gpuc_connection *conn;
    gpuc_error err; /* for any call that a test makes */
} session;

/* Starts a daemon with `flags` and connects to it. */
void session_start(const char *const *flags);
/* With `--device mock:2`. */
void session_start_mock(void);
/* Does nothing without a session. */
void session_stop(void);
/* Adds a case to `suite`, each of whose tests runs between session_start_mock and session_stop. */
TCase *session_case(Suite *suite, const char *name);
/* Another connection to the session's daemon. */
gpuc_connection *session_connect(void);

/* For calls that are given &session.err. */
#define assert_ok(call)                                                     \
    do {                                                                    \
        if ((call) != GPUC_OK)                                              \
            ck_abort_msg("%s failed: %.2000s", #call, session.err.message); \
    } while (0)
#define assert_error(call, expected, part)                                      \
    do {                                                                        \
        gpuc_status got_status = (call);                                        \
        ck_assert_msg(got_status == (expected), "gave %s, not %s: %.2000s",     \
                      gpuc_status_name(got_status), gpuc_status_name(expected), \
                      got_status ? session.err.message : "");                   \
        assert_contains(session.err.message, part);                             \
    } while (0)

#define assert_eval(text, expected) ck_assert_str_eq(eval(text), expected)
/* `expected` is like "f32[2, 3]", "i64" or "{a: i32[4], b: str[4]}". */
#define assert_type(text, expected) ck_assert_str_eq(eval_type(text), expected)
#define assert_fails(text, status, part) assert_error(eval_status(text), status, part)

/* Run a pipeline. All but eval_status fail the test if it fails. */
gpuc_status eval_status(const char *text);
const char *eval(const char *text);
const char *eval_type(const char *text);
/* Its only result, which lasts until the test ends. */
const gpuc_value *eval_value(const char *text);
/* Its only result, which has one element. */
double eval_number(const char *text);

/* Names a one-axis array with no nulls. */
void put_vector(const char *name, gpuc_type type, const void *data, int64_t length);
void put_array(const char *name, const gpuc_array *array);
/* One of the daemon's counters. */
uint64_t counter(const char *name);
uint64_t counter_of(gpuc_connection *conn, const char *name);
