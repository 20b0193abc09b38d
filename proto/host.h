/* What daemon and client must agree on about the machine: where the socket is, and whether it
 * pays to spin while waiting for each other. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <sys/un.h>

#define USER_SOCKET_NAME "socket"
/* Where `gpucli tune` tries its values. */
#define TUNE_SPACE "gpuc-tune"

enum {
    MAX_SOCKET_PATH_BYTES = sizeof(((struct sockaddr_un *)0)->sun_path) - 1
};

/* The variable's value, or NULL if it is unset or empty. */
const char *host_setting(const char *variable);
/* The path of `name` in the folder of the user's socket: $XDG_RUNTIME_DIR/gpuc or /tmp/gpuc-UID. */
void host_user_path(const char *name, char path[PATH_MAX]);
/* Makes that folder if need be. Gives 0 or an errno: EPERM if it is not this user's alone. */
int host_make_user_folder(void);
/* False if the path is too long. */
bool host_socket_address(const char *path, struct sockaddr_un *address);
/* A connected socket, or -1 with errno set. */
int host_connect(const char *path);
/* Whether the other end of the socket runs as this user. */
bool host_peer_is_user(int socket_fd);

/* How many this process may run on. */
int host_cores(void);
/* Whether a client, the loop and a device's thread can all spin and still leave a core free. */
bool host_has_spare_cores(void);
