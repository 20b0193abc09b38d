#include "supervisor/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/log.h"

void process_raise_file_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

/* Holding a pipe of the program that started it would keep that pipe's reader waiting. */
static void close_inherited(void)
{
    DIR *folder = opendir("/proc/self/fd");
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        if (fd > STDERR_FILENO && fd != dirfd(folder))
            close(fd);
    }
    closedir(folder);
}

enum status process_detach(int *ready_fd, struct error *err)
{
    close_inherited();
    int ends[2];
    pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0)
        return FAIL(err, E_IO, "cannot go into the background: %s", strerror(errno));
    if (child > 0) {
        char ready;
        close(ends[1]);
        _exit(TEMP_FAILURE_RETRY(read(ends[0], &ready, 1)) == 1 ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    close(ends[0]);
    setsid();
    *ready_fd = ends[1];
    return OK;
}

void process_report_ready(int ready_fd)
{
    /* The folder that it started in may be removed or unmounted. */
    if (chdir("/") != 0 || write(ready_fd, "", 1) != 1)
        log_warning("cannot finish detaching: %s", strerror(errno));
    close(ready_fd);
}
