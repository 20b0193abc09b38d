#include "supervisor/listener.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/log.h"
#include "proto/host.h"

enum {
    PAUSE_MS = 100
};

static enum status remove_stale(const char *path, struct error *err)
{
    struct stat info;
    if (lstat(path, &info) != 0)
        return OK;
    if (!S_ISSOCK(info.st_mode))
        return FAIL(err, E_IO, "%s exists and is not a socket", path);
    int fd = host_connect(path);
    if (fd >= 0) {
        close(fd);
        return FAIL(err, E_IO, "a daemon is already running at %s", path);
    }
    if (errno != ECONNREFUSED || unlink(path) != 0)
        return FAIL(err, E_IO, "cannot replace %s: %s", path, strerror(errno));
    return OK;
}

static enum status bind_socket(struct listener *listener, const struct sockaddr_un *address,
                               bool for_everyone, struct error *err)
{
    const char *path = address->sun_path;
    TRY(remove_stale(path, err));
    listener->fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    mode_t usual = umask(ACCESSPERMS & ~(for_everyone ? DEFFILEMODE : S_IRUSR | S_IWUSR));
    bool bound = listener->fd >= 0 &&
                 bind(listener->fd, (const struct sockaddr *)address, sizeof(*address)) == 0;
    umask(usual);
    if (bound && lstat(path, &listener->identity) == 0)
        listener->path = realpath(path, NULL);
    if (!listener->path || listen(listener->fd, SOMAXCONN) != 0)
        return FAIL(err, E_IO, "cannot listen at %s: %s", path, strerror(errno));
    return OK;
}

enum status listener_open(struct listener *listener, const char *path, bool for_everyone,
                          struct error *err)
{
    struct sockaddr_un address;
    if (!host_socket_address(path, &address))
        return FAIL(err, E_INVALID, "the socket path %s is longer than the limit of %d bytes", path,
                    MAX_SOCKET_PATH_BYTES);
    struct sockaddr_un copy = address;
    const char *folder = dirname(copy.sun_path);
    int folder_fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder_fd < 0)
        return FAIL(err, E_IO, "cannot open the socket's folder %s: %s", folder, strerror(errno));
    /* A socket that is bound but not yet listening looks stale, so daemons take turns. */
    flock(folder_fd, LOCK_EX);
    enum status status = bind_socket(listener, &address, for_everyone, err);
    close(folder_fd);
    return status;
}

enum status listener_adopt(struct listener *listener, int fd, struct error *err)
{
    struct sockaddr_un address = {0};
    getsockname(fd, (struct sockaddr *)&address, &(socklen_t){sizeof(address)});
    listener->fd = fd;
    listener->path = strndup(address.sun_path, sizeof(address.sun_path));
    return listener->path ? OK : FAIL_MEMORY(err);
}

bool listener_accept(struct listener *listener)
{
    int fd = accept4(listener->fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd >= 0)
        listener->on_client(listener->context, fd);
    if (fd >= 0 || errno == EAGAIN || errno == EINTR || errno == ECONNABORTED)
        return true;
    log_warning("cannot accept a connection: %s", strerror(errno));
    return false;
}

static void on_readable(uv_poll_t *poll, int status, int events);

static void on_pause_over(uv_timer_t *timer)
{
    uv_poll_start(&CONTAINER_OF(timer, struct listener, pause)->poll, UV_READABLE, on_readable);
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)events;
    struct listener *listener = CONTAINER_OF(poll, struct listener, poll);
    /* Out of descriptors, the socket stays readable and would keep the loop spinning. */
    if (!listener_accept(listener) || status < 0) {
        uv_poll_stop(poll);
        uv_timer_start(&listener->pause, on_pause_over, PAUSE_MS, 0);
    }
}

enum status listener_start(struct listener *listener, uv_loop_t *loop,
                           void (*on_client)(void *context, int fd), void *context,
                           struct error *err)
{
    listener->on_client = on_client;
    listener->context = context;
    int result = uv_poll_init(loop, &listener->poll, listener->fd);
    if (result != 0)
        return FAIL(err, E_IO, "cannot watch the socket: %s", uv_strerror(result));
    uv_timer_init(loop, &listener->pause);
    uv_poll_start(&listener->poll, UV_READABLE, on_readable);
    listener->is_started = true;
    return OK;
}

void listener_close(struct listener *listener)
{
    if (listener->fd < 0)
        return;
    if (listener->is_started) {
        uv_close((uv_handle_t *)&listener->poll, NULL);
        uv_close((uv_handle_t *)&listener->pause, NULL);
    }
    /* Someone may have removed it and started another daemon there. */
    struct stat now;
    if (listener->path && lstat(listener->path, &now) == 0 &&
        now.st_dev == listener->identity.st_dev && now.st_ino == listener->identity.st_ino)
        unlink(listener->path);
    close(listener->fd);
    listener->fd = -1;
}

void listener_fini(struct listener *listener)
{
    listener_close(listener);
    free(listener->path);
}
