#include "base/directory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A new folder is only as durable as its entry in the one above. */
static void sync_parent(const char *path)
{
    char parent[PATH_MAX + sizeof("/..")];
    snprintf(parent, sizeof(parent), "%s/..", path);
    int fd = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return;
    fsync(fd);
    close(fd);
}

enum status directory_make(const char *path, struct error *err)
{
    char inside[PATH_MAX];
    if (!*path || snprintf(inside, sizeof(inside), "%s/", path) >= PATH_MAX)
        return FAIL(err, E_INVALID, "the path of a folder is empty or too long");
    int cause = 0;
    for (char *slash = inside; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(inside, S_IRWXU) == 0)
            sync_parent(inside);
        else if (errno != EEXIST && !cause)
            cause = errno;
    }
    if (access(inside, W_OK | X_OK) != 0)
        return FAIL(err, E_IO, "cannot use the folder %s: %s", path,
                    strerror(cause ? cause : errno));
    return OK;
}
