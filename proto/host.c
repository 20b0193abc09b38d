#include "proto/host.h"

#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SPINNING_THREADS = 3
};

const char *host_setting(const char *variable)
{
    const char *value = secure_getenv(variable);
    return value && *value ? value : NULL;
}

void host_user_path(const char *name, char path[PATH_MAX])
{
    const char *runtime = host_setting("XDG_RUNTIME_DIR");
    /* `su` and containers often pass on a folder that is another user's, or is not there. */
    if (runtime && runtime[0] == '/' && access(runtime, W_OK) == 0)
        snprintf(path, PATH_MAX, "%s/gpuc%s%s", runtime, *name ? "/" : "", name);
    else
        snprintf(path, PATH_MAX, "/tmp/gpuc-%u%s%s", geteuid(), *name ? "/" : "", name);
}

int host_make_user_folder(void)
{
    char path[PATH_MAX];
    host_user_path("", path);
    struct stat info;
    if ((mkdir(path, S_IRWXU) != 0 && errno != EEXIST) || lstat(path, &info) != 0)
        return errno;
    bool is_private = info.st_uid == geteuid() && !(info.st_mode & (S_IWGRP | S_IWOTH));
    return S_ISDIR(info.st_mode) && is_private ? 0 : EPERM;
}

bool host_socket_address(const char *path, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    size_t length = strlen(path);
    if (length > MAX_SOCKET_PATH_BYTES)
        return false;
    memcpy(address->sun_path, path, length);
    return true;
}

int host_connect(const char *path)
{
    struct sockaddr_un address;
    if (!*path || !host_socket_address(path, &address)) {
        errno = *path ? ENAMETOOLONG : ENOENT;
        return -1;
    }
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -1;
    if (TEMP_FAILURE_RETRY(connect(fd, (struct sockaddr *)&address, sizeof(address))) == 0)
        return fd;
    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

bool host_peer_is_user(int socket_fd)
{
    struct ucred peer;
    socklen_t size = sizeof(peer);
    return getsockopt(socket_fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
           peer.uid == geteuid();
}

int host_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

bool host_has_spare_cores(void)
{
    return host_cores() > SPINNING_THREADS;
}
