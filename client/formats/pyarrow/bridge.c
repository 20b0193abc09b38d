#include "formats/pyarrow/bridge.h"

#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    REQUEST_FD = 3,   /* as in gpuc/files.py */
    EXIT_MISSING = 69 /* as in `script` */
};

/* Nothing is imported from the working folder, which may hold anyone's files. pyarrow's allocator
 * keeps a part's memory for the next one, and imports need no collecting. The interpreter is not
 * shut down, since a thread of pyarrow's that frees a buffer meanwhile would abort it. */
static const char script[] =
    "import gc, os, sys\n"
    "sys.path[:] = filter(None, sys.path)\n"
    "os.environ.update(MIMALLOC_PURGE_DELAY='-1', OPENBLAS_NUM_THREADS='1')\n"
    "gc.set_threshold(100_000)\n"
    "try:\n"
    "    from gpuc.files import main\n"
    "except ModuleNotFoundError:\n"
    "    sys.exit(69)\n"
    "os._exit(main())\n";

/* Files in memory, for the child's other descriptors. */
struct bridge_files {
    int request_fd, stderr_fd;
};

static bool spawn(const char *python, const int fds[REQUEST_FD + 1], pid_t *pid)
{
    const char *const argv[] = {python, "-c", script, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    bool is_well = true;
    for (int fd = 0; fd <= REQUEST_FD; fd++)
        is_well &= posix_spawn_file_actions_adddup2(&actions, fds[fd], fd) == 0;
    is_well =
        is_well && posix_spawnp(pid, python, &actions, NULL, (char *const *)argv, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    return is_well;
}

/* Takes the descriptor. */
static void hear_lines(const struct bridge_call *call, int fd)
{
    FILE *lines = fdopen(fd, "r");
    for (char line[128];
         lines && fgets(line, sizeof(line), lines) && call->hear(call->context, line);)
        continue;
    if (lines)
        fclose(lines);
    else
        close(fd);
}

/* Gives the exit status, 128 + the signal, or EXIT_MISSING if there is no such program. */
static int try_python(const char *python, const struct bridge_call *call, struct bridge_files files)
{
    int out[2] = {-1, call->out_fd}, status;
    if (call->hear && pipe2(out, O_CLOEXEC) != 0)
        return EXIT_FAILURE;
    pid_t pid;
    bool is_running =
        spawn(python, (int[]){call->in_fd, out[1], files.stderr_fd, files.request_fd}, &pid);
    if (call->hear) {
        close(out[1]);
        hear_lines(call, out[0]);
    }
    if (!is_running)
        return EXIT_MISSING;
    if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
        return EXIT_FAILURE;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static int try_each_python(const struct bridge_call *call, struct bridge_files files)
{
    static const char name[] = "python3";
    const char *chosen = getenv("GPUC_PYTHON");
    if (chosen && *chosen)
        return try_python(chosen, call, files);
    char beside[PATH_MAX + sizeof(name)] = "";
    char *slash = readlink("/proc/self/exe", beside, PATH_MAX) > 0 ? strrchr(beside, '/') : NULL;
    int status = EXIT_MISSING;
    if (slash) {
        memcpy(slash + 1, name, sizeof(name));
        status = try_python(beside, call, files);
    }
    return status == EXIT_MISSING ? try_python(name, call, files) : status;
}

static gpuc_status pass_on(const struct bridge_call *call, int exit_status, char *messages,
                           struct failure *err)
{
    if (exit_status != 0 && !*messages)
        return FAIL(err, GPUC_E_IO, "the Python helper ended with status %d", exit_status);
    if (exit_status != 0)
        return FAIL(err, GPUC_E_INVALID, "%s", messages);
    while (call->note && messages && *messages)
        call->note(call->context, strsep(&messages, "\n"));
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

static gpuc_status write_request(const cJSON *request, int fd, struct failure *err)
{
    char *text = cJSON_PrintUnformatted(request);
    if (!text)
        return FAIL_MEMORY(err);
    gpuc_status status =
        pwrite(fd, text, strlen(text), 0) == (ssize_t)strlen(text) ? GPUC_OK : FAIL_ERRNO(err);
    cJSON_free(text);
    return status;
}

gpuc_status bridge_run(const struct bridge_call *call, struct failure *err)
{
    struct bridge_files files = {memfd_create("request", MFD_CLOEXEC),
                                 memfd_create("stderr", MFD_CLOEXEC)};
    gpuc_status status = files.request_fd < 0 || files.stderr_fd < 0
                             ? FAIL_ERRNO(err)
                             : write_request(call->request, files.request_fd, err);
    if (status == GPUC_OK)
        status = report(call, try_each_python(call, files), files.stderr_fd, err);
    if (files.request_fd >= 0)
        close(files.request_fd);
    if (files.stderr_fd >= 0)
        close(files.stderr_fd);
    return status;
}
