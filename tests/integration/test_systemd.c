/* The daemon's side of systemd's protocols, with the test in systemd's place. tests/service/vm.sh
 * runs the units under the real one. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "proto/frame.h"
#include "proto/host.h"
#include "spaces.h"

static int bound_socket(int type, const char *path)
{
    struct sockaddr_un address;
    int fd = socket(AF_UNIX, type, 0);
    ck_assert(host_socket_address(path, &address));
    ck_assert_int_eq(bind(fd, (struct sockaddr *)&address, sizeof(address)), 0);
    return fd;
}

static void await_state(int notify_fd, const char *state)
{
    char got[64] = "";
    while (strcmp(got, state) != 0) {
        ssize_t length = recv(notify_fd, got, sizeof(got) - 1, 0);
        ck_assert_int_gt(length, 0);
        got[length] = '\0';
    }
}

/* `listener` becomes the daemon's standard input, and from there its descriptor 3. */
static void activate(int listener)
{
    static const char script[] =
        "LISTEN_PID=$$ LISTEN_FDS=1 JOURNAL_STREAM=$(stat -c %d:%i \"$1\") "
        "exec \"$0\" --device mock 3<&0 2>\"$1\"";
    session.daemon.log_path = temp_file("journal", "", 0);
    session.daemon.pid = fork();
    ck_assert_int_ge(session.daemon.pid, 0);
    if (session.daemon.pid > 0)
        return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(listener, STDIN_FILENO);
    execlp("sh", "sh", "-c", script, gpucd_path, session.daemon.log_path, NULL);
    _exit(EXIT_FAILURE);
}

START_TEST(an_activated_daemon_starts_only_its_clients_engine_and_reports_to_systemd)
{
    session.daemon.socket_path = temp_path("socket");
    int listener = bound_socket(SOCK_STREAM | SOCK_CLOEXEC, session.daemon.socket_path);
    int notify_fd = bound_socket(SOCK_DGRAM | SOCK_CLOEXEC, temp_path("notify"));
    ck_assert_int_eq(listen(listener, 1), 0);
    int first = host_connect(session.daemon.socket_path);
    struct greeting greeting = {GREETING_MAGIC, PROTOCOL_VERSION, "first"};
    ck_assert_int_eq(write(first, &greeting, sizeof(greeting)), sizeof(greeting));
    setenv("NOTIFY_SOCKET", temp_path("notify"), 1);
    setenv("WATCHDOG_USEC", "200000", 1);
    activate(listener);

    await_state(notify_fd, "READY=1");
    await_state(notify_fd, "WATCHDOG=1");
    space_enter("first");
    assert_eval("6 * 7", "42");
    ck_assert(daemon_has_logged(test_format("<6>space users/%u/first: mock0", geteuid())));
    ck_assert(!daemon_has_logged("<6>mock0"));
    kill(session.daemon.pid, SIGTERM);
    await_state(notify_fd, "STOPPING=1");
    close(notify_fd);
    daemon_stop(&session.daemon);
    ck_assert_int_eq(access(session.daemon.socket_path, F_OK), 0);
}

START_TEST(the_system_unit_is_hardened)
{
    if (program_run(ARGS("systemd-analyze", "--version"), NULL).status != 0) {
        fprintf(stderr, "SKIP %s: there is no systemd-analyze\n", tcase_name());
        return;
    }
    const char *unit = file_read(source_path("systemd/system/gpucd.service.in"), NULL);
    const char *start = strstr(unit, "@bindir@");
    unit = test_format("%.*s/usr/bin%s", (int)(start - unit), unit, start + strlen("@bindir@"));
    struct outcome outcome =
        program_run(ARGS("systemd-analyze", "security", "--offline=true", "--threshold=25",
                         temp_file("gpucd.service", unit, strlen(unit))),
                    NULL);
    ck_assert_msg(outcome.status == 0, "%.1000s", outcome.err);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("systemd");
    TCase *tcase = tcase_create("systemd");
    tcase_add_checked_fixture(tcase, NULL, session_stop);
    tcase_add_test(tcase,
                   an_activated_daemon_starts_only_its_clients_engine_and_reports_to_systemd);
    tcase_add_test(tcase, the_system_unit_is_hardened);
    suite_add_tcase(suite, tcase);
    return suite;
}
