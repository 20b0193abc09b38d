/* The two protocols of systemd that the daemon speaks, as sd_listen_fds(3) and sd_notify(3) define
 * them. Without systemd's variables in the environment, all of this does nothing. */
#pragma once

#include "base/error.h"

struct systemd {
    int listen_fd;        /* the socket that it passed, or -1 */
    uint64_t watchdog_ms; /* how often it must hear from the daemon; 0 if it need not */
    char notify_address[108];
};

/* Takes the variables out of the environment, so that no engine inherits them. */
enum status systemd_init(struct systemd *systemd, struct error *err);
/* `state` is lines such as "READY=1". */
void systemd_notify(const struct systemd *systemd, const char *state);
