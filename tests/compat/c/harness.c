#include "harness.h"

#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

gpuc_connection *conn;
gpuc_error err;

static char root[] = "/tmp/gpuc-compat-XXXXXX";
static char folder[sizeof(root) + sizeof("/XXXXXX")];
static pid_t daemon_pid;

static void assert_exits_well(pid_t pid)
{
    int status;
    ck_assert_int_eq(waitpid(pid, &status, 0), pid);
    ck_assert_int_eq(status, 0);
}

bool daemon_try_start(const char *device)
{
    char socket_path[PATH_MAX], state[PATH_MAX];
    snprintf(socket_path, sizeof(socket_path), "%s/socket", folder);
    snprintf(state, sizeof(state), "%s/state", folder);
    setenv("GPUC_SOCKET", socket_path, 1);
    daemon_pid = fork();
    ck_assert_int_ge(daemon_pid, 0);
    if (daemon_pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        execl(GPUCD, GPUCD, "--socket", socket_path, "--state-dir", state, "--device", device,
              (char *)NULL);
        _exit(EXIT_FAILURE);
    }
    gpuc_connect_options options = {.size = sizeof(options), .socket_path = socket_path};
    while (gpuc_connect(&options, &conn, NULL) != GPUC_OK) {
        if (waitpid(daemon_pid, NULL, WNOHANG) != 0)
            return false;
        usleep(5000);
    }
    return true;
}

void daemon_start(void)
{
    ck_assert_msg(daemon_try_start("mock:2"), "gpucd did not start");
}

void daemon_stop(void)
{
    assert_ok(gpuc_stop(conn, &err));
    gpuc_disconnect(conn);
    conn = NULL;
    assert_exits_well(daemon_pid);
}

FILE *fixture_open(const char *path)
{
    char whole[PATH_MAX];
    snprintf(whole, sizeof(whole), "%s/%s", COMPAT_FOLDER, path);
    FILE *file = fopen(whole, "re");
    ck_assert_msg(file, "cannot open %s", whole);
    return file;
}

void fixture_copy(const char *path, const char *target)
{
    char whole[PATH_MAX];
    snprintf(whole, sizeof(whole), "%s/%s", COMPAT_FOLDER, path);
    const char *argv[] = {"cp", "-R", "--no-preserve=mode", whole, target, NULL};
    pid_t pid;
    ck_assert_int_eq(posix_spawnp(&pid, "cp", NULL, NULL, (char *const *)argv, environ), 0);
    assert_exits_well(pid);
}

/* Keeps the test from the user's own daemon, settings and files. */
static void enter_folder(void)
{
    snprintf(folder, sizeof(folder), "%s/XXXXXX", root);
    ck_assert_ptr_nonnull(mkdtemp(folder));
    ck_assert_int_eq(chdir(folder), 0);
    umask(077);
    const char *homes[] = {"XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR",
                           "XDG_STATE_HOME"};
    for (size_t i = 0; i < COUNT(homes); i++)
        setenv(homes[i], folder, 1);
    unsetenv("GPUC_SPACE");
    unsetenv("GPUC_TUNING");
}

static void leave_daemon(void)
{
    if (conn)
        daemon_stop();
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

int main(void)
{
    if (!mkdtemp(root)) {
        perror(root);
        return EXIT_FAILURE;
    }
    TCase *tests = tcase_create("release");
    tcase_set_timeout(tests, 120);
    tcase_add_checked_fixture(tests, enter_folder, leave_daemon);
    add_tests(tests);
    Suite *suite = suite_create("compat");
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int n_failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return n_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
