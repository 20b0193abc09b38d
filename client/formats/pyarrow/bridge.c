#include "formats/pyarrow/bridge.h"

#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/buffer.h"

enum {
    EXIT_MISSING = 69 /* as in `script` */
};

/* Nothing is imported from the working folder, which may hold anyone's files. The interpreter
 * is not shut down, since a thread of pyarrow's that frees a buffer meanwhile would abort it. */
static const char script[] = "import os, sys\n"
                             "sys.path[:] = filter(None, sys.path)\n"
                             "try:\n"
                             "    from gpuc.files import main\n"
                             "except ModuleNotFoundError:\n"
                             "    sys.exit(69)\n"
                             "os._exit(main(*sys.argv[1:]))\n";

/* Gives 0 or an errno. */
static int spawn(const char *const *argv, const struct bridge_call *call, int stderr_fd, pid_t *pid)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    int cause = ENOMEM;
    if (!posix_spawn_file_actions_adddup2(&files, call->in_fd, STDIN_FILENO) &&
        !posix_spawn_file_actions_adddup2(&files, call->out_fd, STDOUT_FILENO) &&
        !posix_spawn_file_actions_adddup2(&files, stderr_fd, STDERR_FILENO))
        cause = posix_spawnp(pid, argv[0], &files, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&files);
    return cause;
}

/* Gives the exit status, 128 + the signal, or EXIT_MISSING if there is no such program. */
static int try_python(const char *python, const char **argv, const struct bridge_call *call,
                      int stderr_fd)
{
    argv[0] = python;
    pid_t pid;
    int status;
    if (spawn(argv, call, stderr_fd, &pid) != 0)
        return EXIT_MISSING;
    if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
        return EXIT_FAILURE;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static int try_each_python(const char **argv, const struct bridge_call *call, int stderr_fd)
{
    static const char name[] = "python3";
    const char *chosen = getenv("GPUC_PYTHON");
    if (chosen && *chosen)
        return try_python(chosen, argv, call, stderr_fd);
    char beside[PATH_MAX + sizeof(name)] = "";
    char *slash = readlink("/proc/self/exe", beside, PATH_MAX) > 0 ? strrchr(beside, '/') : NULL;
    int status = EXIT_MISSING;
    if (slash) {
        memcpy(slash + 1, name, sizeof(name));
        status = try_python(beside, argv, call, stderr_fd);
    }
    return status == EXIT_MISSING ? try_python(name, argv, call, stderr_fd) : status;
}

static gpuc_status pass_on(const struct bridge_call *call, int exit_status, char *messages,
                           struct failure *err)
{
    if (exit_status != 0 && !*messages)
        return FAIL(err, GPUC_E_IO, "the Python helper ended with status %d", exit_status);
    if (exit_status != 0)
        return FAIL(err, GPUC_E_INVALID, "%s", messages);
    while (call->note && messages && *messages)
        call->note(call->note_context, strsep(&messages, "\n"));
    return GPUC_OK;
}

static gpuc_status report(const struct bridge_call *call, int exit_status, int stderr_fd,
                          struct failure *err)
{
    if (exit_status == EXIT_MISSING)
        return FAIL(err, GPUC_E_UNSUPPORTED,
                    "Parquet and Arrow files need pyarrow and gpuc's Python package: run "
                    "`pip install '.[arrow]'` in gpuc's source, or install its wheel and pyarrow, "
                    "or set GPUC_PYTHON to a Python that has both");
    off_t size_bytes = lseek(stderr_fd, 0, SEEK_END);
    if (size_bytes < 0)
        return FAIL_ERRNO(err);
    char *messages = calloc((size_t)size_bytes + 1, 1);
    if (!messages)
        return FAIL_MEMORY(err);
    ssize_t length = pread(stderr_fd, messages, (size_t)size_bytes, 0);
    while (length > 0 && messages[length - 1] == '\n')
        messages[--length] = '\0';
    gpuc_status status = pass_on(call, exit_status, messages, err);
    free(messages);
    return status;
}

gpuc_status bridge_run(const struct bridge_call *call, struct failure *err)
{
    const char *const first[] = {NULL, "-c", script};
    size_t count = 0;
    while (call->arguments[count++])
        continue;
    int stderr_fd = memfd_create("stderr", MFD_CLOEXEC);
    if (stderr_fd < 0)
        return FAIL_ERRNO(err);
    struct byte_buffer argv = {0};
    gpuc_status status =
        buffer_append(&argv, first, sizeof(first)) &&
                buffer_append(&argv, call->arguments, count * sizeof(*call->arguments))
            ? report(call, try_each_python((const char **)argv.data, call, stderr_fd), stderr_fd,
                     err)
            : FAIL_MEMORY(err);
    free(argv.data);
    close(stderr_fd);
    return status;
}
