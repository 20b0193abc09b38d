/* Finds the daemon and makes and ends connections to it. */
#include <errno.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <unistd.h>

#include "connection.h"
#include "job.h"
#include "proto/host.h"
#include "region.h"
#include "start.h"

#define SYSTEM_SOCKET "/run/gpuc/socket"

enum {
    /* An idle private daemon may exit just as a client arrives. */
    CONNECT_ATTEMPTS = 3
};

static bool nobody_listens(int cause)
{
    return cause == ENOENT || cause == ECONNREFUSED;
}

static gpuc_status fail_connect(const char *path, int cause, gpuc_error *err)
{
    if (cause == ENAMETOOLONG)
        return FAIL(err, GPUC_E_INVALID, "the socket path %s is longer than the limit of %d bytes",
                    path, MAX_SOCKET_PATH_BYTES);
    if (nobody_listens(cause))
        return FAIL(err, GPUC_E_NO_DAEMON, "no daemon is running at %s", path);
    return FAIL(err, cause == EACCES ? GPUC_E_PERMISSION : GPUC_E_NO_DAEMON,
                "cannot connect to the daemon at %s: %s", path, strerror(cause));
}

static gpuc_status adopt(gpuc_connection *conn, int fd, const char *path, gpuc_error *err)
{
    if (fd < 0)
        return fail_connect(path, errno, err);
    conn->fd = fd;
    conn->socket_path = strdup(path);
    return conn->socket_path ? GPUC_OK : FAIL_MEMORY(err);
}

static gpuc_status open_default_socket(gpuc_connection *conn, const gpuc_connect_options *options,
                                       gpuc_error *err)
{
    char path[PATH_MAX];
    host_user_path(USER_SOCKET_NAME, path);
    int fd = host_connect(path);
    if (fd < 0 && nobody_listens(errno)) {
        const char *chosen = host_setting("GPUC_SYSTEM_SOCKET");
        const char *system_path = chosen ? chosen : SYSTEM_SOCKET;
        fd = host_connect(system_path);
        if (fd >= 0 || !nobody_listens(errno))
            return adopt(conn, fd, system_path, err);
        if (!(options->flags & GPUC_NO_START))
            TRY(start_daemon(path, options->space, &fd, err));
    }
    TRY(adopt(conn, fd, path, err));
    if (!host_peer_is_user(fd))
        return FAIL(err, GPUC_E_PERMISSION, "another user's program is listening at %s", path);
    return GPUC_OK;
}

static gpuc_status greet(gpuc_connection *conn, const gpuc_connect_options *options,
                         gpuc_error *err)
{
    const char *space = options->space;
    struct greeting greeting = {GREETING_MAGIC, PROTOCOL_VERSION,
                                .newest_type = (uint32_t)options->newest_type};
    if (space && strlen(space) >= sizeof(greeting.space))
        return FAIL(err, GPUC_E_INVALID, "the name of a space has at most %zu bytes",
                    sizeof(greeting.space) - 1);
    if (space)
        memcpy(greeting.space, space, strlen(space));
    return connection_greet(conn, &greeting, err);
}

static gpuc_status establish(gpuc_connection *conn, const gpuc_connect_options *options,
                             gpuc_error *err)
{
    uint64_t random;
    if (getentropy(&random, sizeof(random)) != 0)
        return FAIL(err, GPUC_E_IO, "cannot get a random number: %s", strerror(errno));
    conn->first_handle = conn->next_handle = random / 2 + 1;
    conn->timeout_ms = options->timeout_ms;
    if (options->device && !(conn->device = strdup(options->device)))
        return FAIL_MEMORY(err);
    if (options->socket_path)
        TRY(adopt(conn, host_connect(options->socket_path), options->socket_path, err));
    else
        TRY(open_default_socket(conn, options, err));
    return greet(conn, options, err);
}

/* `hung_up` says that a daemon was there, and left before it answered. */
static gpuc_status connect_once(const gpuc_connect_options *options, gpuc_connection **result,
                                bool *hung_up, gpuc_error *err)
{
    gpuc_connection *conn = malloc(sizeof(*conn));
    if (!conn)
        return FAIL_MEMORY(err);
    *conn = (gpuc_connection){.fd = NO_FD, .owner = getpid(), .spins = host_has_spare_cores()};
    TAILQ_INIT(&conn->jobs);
    gpuc_status status = establish(conn, options, err);
    *hung_up = conn->failure.status == GPUC_E_NO_DAEMON;
    if (status == GPUC_OK)
        *result = conn;
    else
        gpuc_disconnect(conn);
    return status;
}

gpuc_status gpuc_connect(const gpuc_connect_options *options, gpuc_connection **conn,
                         gpuc_error *err)
{
    REQUIRE(err, conn);
    *conn = NULL;
    gpuc_connect_options ours;
    TRY(options_read(&ours, sizeof(ours), options, err));
    if (ours.flags & ~(uint64_t)GPUC_NO_START)
        return FAIL(err, GPUC_E_UNSUPPORTED, "a flag is set that this libgpuc does not know");
    if (ours.newest_type > GPUC_TIME)
        return FAIL(err, GPUC_E_UNSUPPORTED, "newest_type is one that this libgpuc does not know");
    ours.socket_path = ours.socket_path ? ours.socket_path : host_setting("GPUC_SOCKET");
    ours.space = ours.space ? ours.space : host_setting("GPUC_SPACE");

    gpuc_error last = {0};
    gpuc_status status = GPUC_E_NO_DAEMON;
    bool hung_up = true;
    for (int i = 0; i < CONNECT_ATTEMPTS && hung_up; i++)
        status = connect_once(&ours, conn, &hung_up, &last);
    if (status != GPUC_OK)
        error_set(err, status, "%s", last.message);
    gpuc_error_clear(&last);
    return status;
}

void gpuc_disconnect(gpuc_connection *conn)
{
    if (!conn)
        return;
    if (conn->fd != NO_FD) {
        /* Closing alone would not end the connection while a forked child has the descriptor. */
        if (conn->owner == getpid())
            shutdown(conn->fd, SHUT_RDWR);
        close(conn->fd);
    }
    job_destroy_all(conn);
    region_destroy_all(conn);
    byte_queue_fini(&conn->input);
    byte_queue_fini(&conn->output);
    gpuc_error_clear(&conn->failure);
    free(conn->releases);
    free(conn->socket_path);
    free(conn->device);
    free(conn);
}

const char *gpuc_socket_path(const gpuc_connection *conn)
{
    return conn ? conn->socket_path : NULL;
}

int gpuc_descriptor(const gpuc_connection *conn)
{
    return conn ? conn->fd : NO_FD;
}

gpuc_status gpuc_sync(gpuc_connection *conn, gpuc_error *err)
{
    return connection_call(conn, &EMPTY_REQUEST(SYNC, sync), NULL, err);
}

gpuc_status gpuc_stop(gpuc_connection *conn, gpuc_error *err)
{
    return connection_call(conn, &EMPTY_REQUEST(STOP, stop), NULL, err);
}
