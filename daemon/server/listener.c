#include "server/listener.h"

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
#include "server/connection.h"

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
                               struct error *err)
{
    const char *path = address->sun_path;
    TRY(remove_stale(path, err));
    listener->fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    mode_t usual = umask(S_IXUSR | S_IRWXG | S_IRWXO);
    bool bound = listener->fd >= 0 &&
                 bind(listener->fd, (const struct sockaddr *)address, sizeof(*address)) == 0;
    umask(usual);
    if (bound && lstat(path, &listener->identity) == 0)
        listener->path = realpath(path, NULL);
    if (!listener->path || listen(listener->fd, SOMAXCONN) != 0)
        return FAIL(err, E_IO, "cannot listen at %s: %s", path, strerror(errno));
    return OK;
}

enum status listener_open(struct listener *listener, const char *path, struct error *err)
{
    *listener = (struct listener){.fd = -1};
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
    enum status status = bind_socket(listener, &address, err);
    close(folder_fd);
    return status;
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
    int fd = accept4(listener->fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd >= 0 && host_peer_is_user(fd)) {
        connection_open(listener->server, fd);
    } else if (fd >= 0) {
        connection_refuse(fd, E_PERMISSION, "this daemon serves only the user who started it");
    } else if (errno != EAGAIN && errno != EINTR && errno != ECONNABORTED) {
        log_warning("cannot accept a connection: %s", strerror(errno));
        status = -1;
    }
    /* Out of descriptors, the socket stays readable and would keep the loop spinning. */
    if (status < 0) {
        uv_poll_stop(poll);
        uv_timer_start(&listener->pause, on_pause_over, PAUSE_MS, 0);
    }
}

static void on_stop(void *context)
{
    struct listener *listener = context;
    uv_close((uv_handle_t *)&listener->poll, NULL);
    uv_close((uv_handle_t *)&listener->pause, NULL);
    listener_close(listener);
}

enum status listener_start(struct listener *listener, struct server *server, struct error *err)
{
    listener->server = server;
    uv_timer_init(&server->loop, &listener->pause);
    int result = uv_poll_init(&server->loop, &listener->poll, listener->fd);
    if (result == 0)
        result = uv_poll_start(&listener->poll, UV_READABLE, on_readable);
    if (result != 0)
        return FAIL(err, E_IO, "cannot watch the socket: %s", uv_strerror(result));
    server->on_stop = on_stop;
    server->stop_context = listener;
    return OK;
}

void listener_close(struct listener *listener)
{
    /* Someone may have removed it and started another daemon there. */
    struct stat now;
    if (listener->path && lstat(listener->path, &now) == 0 &&
        now.st_dev == listener->identity.st_dev && now.st_ino == listener->identity.st_ino)
        unlink(listener->path);
    free(listener->path);
    listener->path = NULL;
    if (listener->fd >= 0)
        close(listener->fd);
    listener->fd = -1;
}
