#include "supervisor/systemd.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/log.h"
#include "proto/host.h"

enum {
    FIRST_PASSED_FD = 3
};

static uint64_t take_number(const char *variable)
{
    const char *text = host_setting(variable);
    uint64_t number = text ? strtoull(text, NULL, 10) : 0;
    unsetenv(variable);
    return number;
}

static int socket_option(int fd, int name)
{
    int value = -1;
    getsockopt(fd, SOL_SOCKET, name, &value, &(socklen_t){sizeof(value)});
    return value;
}

static enum status take_socket(struct systemd *systemd, struct error *err)
{
    uint64_t pid = take_number("LISTEN_PID"), n_fds = take_number("LISTEN_FDS");
    if (pid != (uint64_t)getpid() || n_fds == 0)
        return OK;
    int fd = FIRST_PASSED_FD;
    if (n_fds != 1 || socket_option(fd, SO_DOMAIN) != AF_UNIX ||
        socket_option(fd, SO_TYPE) != SOCK_STREAM || socket_option(fd, SO_ACCEPTCONN) != 1)
        return FAIL(err, E_INVALID, "systemd must pass one listening Unix stream socket");
    fcntl(fd, F_SETFD, FD_CLOEXEC);
    systemd->listen_fd = fd;
    return OK;
}

enum status systemd_init(struct systemd *systemd, struct error *err)
{
    *systemd = (struct systemd){.listen_fd = -1};
    const char *address = host_setting("NOTIFY_SOCKET");
    snprintf(systemd->notify_address, sizeof(systemd->notify_address), "%s",
             address ? address : "");
    unsetenv("NOTIFY_SOCKET");
    uint64_t pid = take_number("WATCHDOG_PID"), limit_us = take_number("WATCHDOG_USEC");
    if (limit_us && (pid == 0 || pid == (uint64_t)getpid()))
        systemd->watchdog_ms = MAX(limit_us / 1000 / 2, 1);
    return take_socket(systemd, err);
}

void systemd_notify(const struct systemd *systemd, const char *state)
{
    struct sockaddr_un address;
    if (!*systemd->notify_address || !host_socket_address(systemd->notify_address, &address))
        return;
    socklen_t size_bytes = offsetof(struct sockaddr_un, sun_path) + strlen(address.sun_path);
    if (*address.sun_path == '@') /* an abstract socket */
        *address.sun_path = '\0';
    int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (fd < 0 || sendto(fd, state, strlen(state), 0, (struct sockaddr *)&address, size_bytes) < 0)
        log_warning("cannot notify systemd: %s", strerror(errno));
    if (fd >= 0)
        close(fd);
}
