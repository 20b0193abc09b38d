/* Runs gpucd, gpucli and other programs for a test. None of them outlives it. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support.h"

enum {
    MAX_DAEMON_ARGS = 32,
    CANNOT_RUN = 127,
    SIGNAL_BASE = 128,
};

const char gpucd_path[] = BUILD_ROOT "/daemon/server/gpucd";
const char gpucli_path[] = BUILD_ROOT "/client/cli/gpucli";

static const char *fresh_path(const char *suffix)
{
    static int n_paths;
    return temp_path(test_format("%d.%s", n_paths++, suffix));
}

static void redirect(int target, const char *path, int flags)
{
    int fd = open(path ? path : "/dev/null", flags | O_CLOEXEC, 0600);
    if (fd < 0 || dup2(fd, target) < 0)
        _exit(CANNOT_RUN);
}

pid_t program_start(const char *const *argv, const char *in_path, const char *out_path,
                    const char *err_path)
{
    pid_t pid = fork();
    ck_assert_int_ge(pid, 0);
    if (pid > 0)
        return pid;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    redirect(STDIN_FILENO, in_path, O_RDONLY);
    redirect(STDOUT_FILENO, out_path, O_WRONLY | O_CREAT | O_TRUNC);
    redirect(STDERR_FILENO, err_path, O_WRONLY | O_CREAT | O_TRUNC);
    execvp(argv[0], (char *const *)argv);
    perror(argv[0]);
    _exit(CANNOT_RUN);
}

int program_wait(pid_t pid)
{
    int status;
    while (waitpid(pid, &status, 0) < 0)
        ck_assert_int_eq(errno, EINTR);
    return WIFEXITED(status) ? WEXITSTATUS(status) : SIGNAL_BASE + WTERMSIG(status);
}

struct outcome program_run(const char *const *argv, const char *input)
{
    const char *in_path = input ? temp_file("input", input, strlen(input)) : NULL;
    const char *out_path = fresh_path("out"), *err_path = fresh_path("err");
    struct outcome outcome = {program_wait(program_start(argv, in_path, out_path, err_path))};
    outcome.out = file_read(out_path, &outcome.out_bytes);
    outcome.err = file_read(err_path, NULL);
    return outcome;
}

static bool is_listening(const struct test_daemon *daemon)
{
    if (waitpid(daemon->pid, NULL, WNOHANG) != 0)
        ck_abort_msg("gpucd did not start: %.1500s", file_read(daemon->log_path, NULL));
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof(address.sun_path), "%s", daemon->socket_path);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool connected = connect(fd, (struct sockaddr *)&address, sizeof(address)) == 0;
    close(fd);
    return connected;
}

void daemon_start(struct test_daemon *daemon, const char *const *flags)
{
    if (!daemon->socket_path)
        daemon->socket_path = fresh_path("socket");
    daemon->log_path = fresh_path("log");
    const char *program = getenv("GPUC_TEST_DAEMON");
    const char *argv[MAX_DAEMON_ARGS] = {program ? program : gpucd_path, "--socket",
                                         daemon->socket_path, "--compile=wait"};
    for (int n_args = 4; *flags; n_args++) {
        ck_assert_int_lt(n_args, MAX_DAEMON_ARGS - 1);
        argv[n_args] = *flags++;
    }
    daemon->pid = program_start(argv, NULL, NULL, daemon->log_path);
    assert_eventually(is_listening(daemon));
    setenv("GPUC_SOCKET", daemon->socket_path, 1);
}

void daemon_stop(struct test_daemon *daemon)
{
    ck_assert_int_gt(daemon->pid, 0);
    kill(daemon->pid, SIGTERM);
    int status = program_wait(daemon->pid);
    daemon->pid = 0;
    const char *log = file_read(daemon->log_path, NULL);
    if (status != 0 || (!daemon->may_lose_engines && strstr(log, "lost its engine")))
        ck_abort_msg("gpucd exited with %d: %.3500s", status, log);
}
