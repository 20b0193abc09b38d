/* How gpucd starts and stops, and how clients find it or start their own. */
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "session.h"

#define GPUCD(...) program_run(ARGS(gpucd_path, __VA_ARGS__), NULL)

static void assert_exit(struct outcome outcome, int status, const char *part)
{
    ck_assert_msg(outcome.status == status, "exited with %d: %s", outcome.status, outcome.err);
    assert_contains(status ? outcome.err : outcome.out, part);
}

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

/* Clients then start gpucd with `flags` added, and each start adds a line to the file "starts". */
static void use_private_daemon(const char *flags)
{
    const char *script = test_format("#!/bin/sh\necho >>'%s'\nexec '%s' \"$@\" --idle-exit 5 %s\n",
                                     temp_path("starts"), gpucd_path, flags);
    const char *path = temp_file("gpucd", script, strlen(script));
    ck_assert_int_eq(chmod(path, S_IRWXU), 0);
    setenv("GPUC_DAEMON", path, 1);
    setenv("XDG_RUNTIME_DIR", temp_path(""), 1);
    unsetenv("GPUC_SOCKET");
}

START_TEST(flags_are_checked)
{
    assert_exit(GPUCD("--help"), 0, "--memory-limit");
    assert_exit(GPUCD("--version"), 0, gpuc_version());
    assert_exit(GPUCD("--colour"), 2, "--colour");
    assert_exit(GPUCD("extra"), 2, "extra");
    assert_exit(GPUCD("--device"), 2, "needs a value");
    assert_exit(GPUCD("--memory-limit", "12 apples"), 2, "12 apples");
    assert_exit(GPUCD("--memory-limit", "-1G"), 2, "-1G");
    assert_exit(GPUCD("--cpu-threads", "0"), 2, "--cpu-threads");
    assert_exit(GPUCD("--hide-features", "f64,f128"), 2, "f64, int64-atomics and large-groups");
    assert_exit(GPUCD("--socket", temp_path("s"), "--device", "abacus"), 1, "abacus");
    ck_assert(!exists(temp_path("s")));
}

START_TEST(the_memory_limit_takes_units)
{
    session_start(ARGS("--device", "mock", "--memory-limit", "1.5MiB"));
    gpuc_device *devices;
    size_t n_devices;
    assert_ok(gpuc_device_list(session.conn, &devices, &n_devices, &session.err));
    ck_assert_uint_eq(devices->limit_bytes, 3 << 19);
    gpuc_list_free(devices);
}

START_TEST(the_socket_is_private_and_goes_with_the_daemon)
{
    umask(0);
    session_start_mock();
    struct stat info;
    ck_assert_int_eq(stat(session.daemon.socket_path, &info), 0);
    ck_assert_uint_eq(info.st_mode & ALLPERMS, S_IRUSR | S_IWUSR);
    put_vector("x", GPUC_I8, (int8_t[]){1}, 1);
    assert_ok(gpuc_stop(session.conn, &session.err));
    ck_assert(!exists(session.daemon.socket_path));
    ck_assert_int_eq(program_wait(session.daemon.pid), 0);
    session.daemon.pid = 0;
}

START_TEST(a_stale_socket_is_replaced_and_a_live_one_is_not)
{
    session_start_mock();
    gpuc_disconnect(session.conn);
    kill(session.daemon.pid, SIGKILL);
    program_wait(session.daemon.pid);
    ck_assert(exists(session.daemon.socket_path));
    session_start_mock();
    assert_exit(GPUCD("--device", "mock"), 1, "already running");
    gpuc_disconnect(session.conn);
    session.conn = session_connect();
    ck_assert_uint_eq(counter("pid"), session.daemon.pid);
}

START_TEST(an_unusable_socket_path_is_explained)
{
    const char *notes = temp_file("notes", "keep", 4),
               *too_long = temp_path(test_format("%099d", 0));
    assert_exit(GPUCD("--socket", notes), 1, "not a socket");
    ck_assert_str_eq(file_read(notes, NULL), "keep");
    assert_exit(GPUCD("--socket", temp_path("missing/s")), 1, "No such file");
    assert_exit(GPUCD("--socket", too_long), 1, "107 bytes");
    setenv("GPUC_SOCKET", too_long, 1);
    assert_error(gpuc_connect(NULL, &session.conn, &session.err), GPUC_E_INVALID, "107 bytes");
}

static bool sleeps(pid_t pid)
{
    const char *path = test_format("/proc/%d/status", pid);
    const char *before = file_read(path, NULL);
    test_sleep_ms(100);
    return strstr(before, "sleeping") &&
           strcmp(strstr(before, "voluntary"), strstr(file_read(path, NULL), "voluntary")) == 0;
}

START_TEST(an_idle_daemon_does_not_wake)
{
    session_start_mock();
    put_vector("x", GPUC_I8, (int8_t[]){1}, 1);
    pid_t engine = (pid_t)counter("engine_pid");
    assert_eventually(sleeps(engine));
    assert_eventually(sleeps(session.daemon.pid));
}

START_TEST(no_daemon_is_started_unasked)
{
    use_private_daemon("--device mock");
    gpuc_connect_options options = {sizeof(options), .flags = GPUC_NO_START};
    assert_error(gpuc_connect(&options, &session.conn, &session.err), GPUC_E_NO_DAEMON,
                 "gpuc/socket");
    setenv("GPUC_SOCKET", temp_path("chosen"), 1);
    assert_error(gpuc_connect(NULL, &session.conn, &session.err), GPUC_E_NO_DAEMON, "chosen");
    daemon_start(&session.daemon, ARGS("--device", "mock"));
    unsetenv("GPUC_SOCKET");
    setenv("GPUC_SYSTEM_SOCKET", session.daemon.socket_path, 1);
    assert_ok(gpuc_connect(NULL, &session.conn, &session.err));
    ck_assert_str_eq(gpuc_socket_path(session.conn), session.daemon.socket_path);
    ck_assert(!exists(temp_path("starts")));
}

START_TEST(twenty_clients_start_one_daemon)
{
    use_private_daemon("--device mock");
    pid_t children[20];
    for (int i = 0; i < 20; i++) {
        children[i] = fork();
        if (children[i] != 0)
            continue;
        assert_ok(gpuc_connect(NULL, &session.conn, &session.err));
        put_vector(test_format("x%d", i), GPUC_I32, &i, 1);
        _exit(EXIT_SUCCESS);
    }
    for (int i = 0; i < 20; i++)
        ck_assert_int_eq(program_wait(children[i]), 0);
    assert_ok(gpuc_connect(NULL, &session.conn, &session.err));
    uint64_t n_names = counter("names");
    assert_ok(gpuc_stop(session.conn, &session.err));
    ck_assert_uint_eq(n_names, 20);
    ck_assert_str_eq(file_read(temp_path("starts"), NULL), "\n");
}

START_TEST(a_private_daemon_stays_while_it_holds_a_name)
{
    use_private_daemon("--device mock --idle-exit 0.3");
    assert_ok(gpuc_connect(NULL, &session.conn, &session.err));
    put_vector("x", GPUC_I8, (int8_t[]){1}, 1);
    gpuc_disconnect(session.conn);
    test_sleep_ms(700);
    assert_ok(gpuc_connect(NULL, &session.conn, &session.err));
    assert_ok(gpuc_name_remove(session.conn, ARGS("x"), 1, &session.err));
    gpuc_disconnect(session.conn);
    session.conn = NULL;
    assert_eventually(!exists(temp_path("gpuc/socket")));
}

START_TEST(a_failed_start_says_why)
{
    use_private_daemon("--device abacus");
    assert_error(gpuc_connect(NULL, &session.conn, &session.err), GPUC_E_NO_DAEMON, "abacus");
    setenv("GPUC_DAEMON", temp_path("absent"), 1);
    assert_error(gpuc_connect(NULL, &session.conn, &session.err), GPUC_E_NO_DAEMON, "absent");
    ck_assert_int_eq(chmod(temp_path("gpuc"), ACCESSPERMS), 0);
    assert_error(gpuc_connect(NULL, &session.conn, &session.err), GPUC_E_PERMISSION, "folder");
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("daemon");
    TCase *tcase = tcase_create("daemon");
    tcase_add_checked_fixture(tcase, NULL, session_stop);
    tcase_add_test(tcase, flags_are_checked);
    tcase_add_test(tcase, the_memory_limit_takes_units);
    tcase_add_test(tcase, the_socket_is_private_and_goes_with_the_daemon);
    tcase_add_test(tcase, a_stale_socket_is_replaced_and_a_live_one_is_not);
    tcase_add_test(tcase, an_unusable_socket_path_is_explained);
    tcase_add_test(tcase, an_idle_daemon_does_not_wake);
    tcase_add_test(tcase, no_daemon_is_started_unasked);
    tcase_add_test(tcase, twenty_clients_start_one_daemon);
    tcase_add_test(tcase, a_private_daemon_stays_while_it_holds_a_name);
    tcase_add_test(tcase, a_failed_start_says_why);
    suite_add_tcase(suite, tcase);
    return suite;
}
