#include "start.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "proto/host.h"

#define IDLE_EXIT_SECONDS "600"

enum {
    QUOTED_LOG_BYTES = 2048
};

static const char daemon_name[] = "gpucd";

static bool is_beside(const char *file, const char *folder, char program[PATH_MAX])
{
    const char *slash = strrchr(file, '/');
    if (!slash)
        return false;
    int length =
        snprintf(program, PATH_MAX, "%.*s/%s%s", (int)(slash - file), file, folder, daemon_name);
    return length < PATH_MAX && access(program, X_OK) == 0;
}

/* The gpucd that came with this library is the one most likely to speak its protocol. */
static const char *find_daemon(char program[PATH_MAX])
{
    const char *chosen = host_setting("GPUC_DAEMON");
    if (chosen)
        return chosen;
    char self[PATH_MAX] = "";
    if (readlink("/proc/self/exe", self, sizeof(self) - 1) > 0 && is_beside(self, "", program))
        return program;
    Dl_info library;
    static const char *const folders[] = {"", "../bin/", "../../bin/"};
    for (size_t i = 0; i < sizeof(folders) / sizeof(*folders); i++)
        if (dladdr(daemon_name, &library) && is_beside(library.dli_fname, folders[i], program))
            return program;
    return is_beside(INSTALLED_BIN_DIR "/", "", program) ? program : daemon_name;
}

/* Gives 0 or an errno. The daemon gets none of the caller's streams or signal settings. */
static int spawn(const char *const *argv, const char *log_path, pid_t *pid)
{
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_t settings;
    posix_spawnattr_init(&settings);
    posix_spawnattr_setsigdefault(&settings, &all);
    posix_spawnattr_setflags(&settings, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    int cause = ENOMEM;
    if (!posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0) &&
        !posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log_path,
                                          O_WRONLY | O_APPEND | O_TRUNC, 0) &&
        !posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO))
        cause = posix_spawnp(pid, argv[0], &files, &settings, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&settings);
    return cause;
}

static gpuc_status fail_with_log(const char *log_path, int log_fd, gpuc_error *err)
{
    char text[QUOTED_LOG_BYTES];
    ssize_t length = pread(log_fd, text, sizeof(text), 0);
    while (length > 0 && text[length - 1] == '\n')
        length--;
    return FAIL(err, GPUC_E_NO_DAEMON, "the daemon did not start; its log, %s, says:\n%.*s",
                log_path, length > 0 ? (int)length : 0, text);
}

static gpuc_status start_locked(const char *socket_path, const char *space, const char *log_path,
                                int log_fd, int *fd, gpuc_error *err)
{
    *fd = host_connect(socket_path);
    if (*fd >= 0)
        return GPUC_OK;
    char program[PATH_MAX];
    const char *argv[] = {find_daemon(program),
                          "--socket",
                          socket_path,
                          "--detach",
                          "--idle-exit",
                          IDLE_EXIT_SECONDS,
                          space && *space ? "--space" : NULL,
                          space,
                          NULL};
    pid_t pid;
    int cause = spawn(argv, log_path, &pid);
    if (cause)
        return FAIL(err, GPUC_E_NO_DAEMON, "no daemon is running, and %s cannot be started: %s",
                    argv[0], strerror(cause));
    /* The child exits once the detached daemon serves, or has failed. Its status is of no use: a
     * caller that reaps or ignores children would hide it. */
    TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
    *fd = host_connect(socket_path);
    return *fd >= 0 ? GPUC_OK : fail_with_log(log_path, log_fd, err);
}

gpuc_status start_daemon(const char *socket_path, const char *space, int *fd, gpuc_error *err)
{
    int cause = host_make_user_folder();
    if (cause)
        return FAIL(err, GPUC_E_PERMISSION, "cannot have the folder of %s to this user alone: %s",
                    socket_path, strerror(cause));
    char log_path[PATH_MAX];
    host_user_path("log", log_path);
    /* The log doubles as the lock. */
    int log_fd = open(log_path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (log_fd < 0)
        return FAIL(err, GPUC_E_IO, "cannot open %s: %s", log_path, strerror(errno));
    gpuc_status status =
        TEMP_FAILURE_RETRY(flock(log_fd, LOCK_EX)) == 0
            ? start_locked(socket_path, space, log_path, log_fd, fd, err)
            : FAIL(err, GPUC_E_IO, "cannot lock %s: %s", log_path, strerror(errno));
    flock(log_fd, LOCK_UN); /* another thread may have forked with the descriptor */
    close(log_fd);
    return status;
}
