/* Gives a suite a private environment, and runs it. */
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

#include "support.h"

enum {
    OPEN_FOLDERS = 16
};

static void set_path(const char *variable, const char *root, const char *name)
{
    char path[256];
    snprintf(path, sizeof(path), "%s/%s", root, name);
    setenv(variable, path, 1);
}

static void isolate(const char *root)
{
    setenv("GPUC_TEST_ROOT", root, 1);
    setenv("XDG_RUNTIME_DIR", root, 1);
    set_path("XDG_STATE_HOME", root, "state");
    set_path("XDG_CONFIG_HOME", root, "config");
    set_path("GPUC_SOCKET", root, "no-socket");
    set_path("GPUC_SYSTEM_SOCKET", root, "no-system-socket");
    unsetenv("GPUC_SPACE");
    unsetenv("GPUC_DAEMON");
    /* Compiled kernels are shared by all tests of a build, since compiling is most of their time.
     */
    setenv("XDG_CACHE_HOME", BUILD_ROOT "/test-cache", 1);
    /* Builder processes cost time, and only a few tests are about them. */
    setenv("GPUC_BUILD_IN", "thread", 0);
    setenv("CK_DEFAULT_TIMEOUT", "120", 0);
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
    (void)info, (void)kind, (void)walk;
    return remove(path);
}

int test_run(Suite *(*make_suite)(void))
{
    /* Not $TMPDIR, which may be too long to hold a socket. */
    char root[] = "/tmp/gpuc-test-XXXXXX";
    if (!mkdtemp(root)) {
        perror(root);
        return EXIT_FAILURE;
    }
    isolate(root);
    SRunner *runner = srunner_create(make_suite());
    srunner_run_all(runner, CK_ENV);
    int n_failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    nftw(root, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    return n_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
