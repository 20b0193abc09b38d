/* What the test programs share: their main, temporary files, daemons and other programs to run.
 * Helpers fail the running test when anything goes wrong, so callers check nothing. Strings that
 * they return last until the test ends. */
#pragma once

#include <check.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Each test program defines this, and main.c runs it. The XDG folders and GPUC_SOCKET then point
 * into a temporary folder, so that no test can meet the user's own daemon. */
Suite *test_suite(void);
/* For a program with a main of its own. Gives the exit status. */
int test_run(Suite *(*make_suite)(void));

/* A list of strings that ends in NULL. */
#define ARGS(...) ((const char *const[]){__VA_ARGS__, NULL})

#define assert_contains(text, part)                                                          \
    do {                                                                                     \
        const char *whole_text = (text), *part_text = (part);                                \
        ck_assert_msg(strstr(whole_text, part_text), "\"%.1500s\" lacks \"%s\"", whole_text, \
                      part_text);                                                            \
    } while (0)

/* Waits up to 20 s for something that another process brings about. */
#define assert_eventually(condition)                               \
    for (int tries = 0; !(condition); tries++, test_sleep_ms(5)) { \
        ck_assert_msg(tries < 4000, "never true: %s", #condition); \
    }

void test_sleep_ms(int duration_ms);
/* Takes memory from malloc, and frees it when the test ends. */
void *test_keep(void *memory);
char *test_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A path in a folder of this test's own, which is removed when the program ends. */
const char *temp_path(const char *name);
/* Writes a file there and gives its path. */
const char *temp_file(const char *name, const void *data, size_t size_bytes);
/* The contents, followed by a NUL byte. `size_bytes` may be NULL. */
char *file_read(const char *path, size_t *size_bytes);
/* A path in the checkout. */
const char *source_path(const char *relative);
/* A path in the public data, which is in $GPUC_TEST_DATA or ../shared/data; or NULL, having
 * reported a skip, if it is absent. */
const char *data_path(const char *relative);

struct outcome {
    int status; /* the exit status, or 128 + the signal */
    const char *out, *err;
    size_t out_bytes;
};

/* Starts a program, found on PATH, that dies with the test. A NULL file is /dev/null. */
pid_t program_start(const char *const *argv, const char *in_path, const char *out_path,
                    const char *err_path);
/* The exit status, or 128 + the signal. */
int program_wait(pid_t pid);
/* Runs a program to its end. `input` is its standard input, or NULL for none. */
struct outcome program_run(const char *const *argv, const char *input);

extern const char gpucd_path[], gpucli_path[];

#define GPUCLI(...) program_run(ARGS(gpucli_path, __VA_ARGS__), NULL)
#define GPUCLI_INPUT(input, ...) program_run(ARGS(gpucli_path, __VA_ARGS__), input)

struct test_daemon {
    pid_t pid;
    const char *socket_path, *log_path;
    bool may_lose_engines; /* otherwise a loss fails the test when the daemon stops */
};

/* Starts gpucd, or the program that $GPUC_TEST_DAEMON names, with `flags`, waits until it listens,
 * and points GPUC_SOCKET at it. `daemon` starts zeroed; one that has run before gets the same
 * socket again. */
void daemon_start(struct test_daemon *daemon, const char *const *flags);
/* Ends it with SIGTERM. It must exit with 0, which under ASan means that it leaked nothing. */
void daemon_stop(struct test_daemon *daemon);
