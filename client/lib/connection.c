#include "connection.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "job.h"

enum {
    /* Waking from poll takes a large part of a small request's time, so a wait spins this long. */
    SPIN_NS = 500 * 1000,
    /* A wait does not spin if the last one took longer than this: the daemon is then busy with long
     * jobs or other clients, and spinning would only slow it. */
    QUICK_WAIT_NS = 150 * 1000,
    NS_PER_MS = 1000 * 1000,
};

static int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 * NS_PER_MS + now.tv_nsec;
}

static gpuc_status check_usable(const gpuc_connection *conn, gpuc_error *err)
{
    if (conn->owner != getpid())
        return FAIL(err, GPUC_E_INVALID,
                    "this connection was made before a fork: the child needs one of its own");
    if (conn->failure.status != GPUC_OK)
        return FAIL(err, conn->failure.status, "%s", conn->failure.message);
    return GPUC_OK;
}

static void lose(gpuc_connection *conn, int cause)
{
    if (conn->failure.status != GPUC_OK)
        return;
    if (cause == 0 || cause == EPIPE || cause == ECONNRESET)
        error_set(&conn->failure, GPUC_E_NO_DAEMON, "the daemon at %s has closed the connection",
                  conn->socket_path);
    else
        error_set(&conn->failure, cause == ENOMEM ? GPUC_E_MEMORY : GPUC_E_NO_DAEMON,
                  "the connection to %s broke: %s", conn->socket_path, strerror(cause));
}

static void deliver(gpuc_connection *conn, Gpuc__Reply *reply)
{
    gpuc_job *job = conn->awaited;
    if (reply && job && !reply->fatal) {
        conn->awaited = TAILQ_NEXT(job, link);
        job_take_reply(job, reply);
        return;
    }
    if (reply && reply->fatal && reply->status != GPUC_OK)
        error_set(&conn->failure, (gpuc_status)reply->status, "%s", reply->message);
    else
        error_set(&conn->failure, GPUC_E_PROTOCOL,
                  "what answers at %s does not speak as gpucd does", conn->socket_path);
    gpuc__reply__free_unpacked(reply, NULL);
}

/* Takes in what has arrived, and says whether anything had. */
static bool receive(gpuc_connection *conn)
{
    ssize_t received = byte_queue_receive(&conn->input, conn->fd, NULL);
    if (received == 0 || (received < 0 && errno != EAGAIN && errno != EINTR))
        lose(conn, received ? errno : 0);
    while (conn->failure.status == GPUC_OK) {
        struct frame_header header;
        const uint8_t *message = frame_peek(&conn->input, &header);
        if (header.n_fds)
            deliver(conn, NULL);
        if (header.n_fds || !message)
            break;
        deliver(conn, gpuc__reply__unpack(NULL, header.size_bytes, message));
        frame_drop(&conn->input, header);
    }
    return received > 0;
}

/* The daemon stops reading from a client whose replies pile up, so this reads while it waits. */
static void send_output(gpuc_connection *conn, int passed_fd)
{
    while (byte_queue_length(&conn->output) && conn->failure.status == GPUC_OK) {
        if (byte_queue_send(&conn->output, conn->fd, passed_fd) > 0) {
            passed_fd = NO_FD;
            continue;
        }
        int cause = errno;
        while (receive(conn))
            continue;
        if (cause != EAGAIN && cause != EINTR)
            lose(conn, cause);
        else if (conn->failure.status == GPUC_OK)
            poll(&(struct pollfd){conn->fd, POLLIN | POLLOUT}, 1, FOREVER);
    }
}

/* Sends the one request in the output, and makes its job unless `job` is NULL. */
static gpuc_status transmit(gpuc_connection *conn, int passed_fd, gpuc_job **job, gpuc_error *err)
{
    if (job && !(*job = job_new(conn))) {
        byte_queue_fini(&conn->output);
        return FAIL_MEMORY(err);
    }
    conn->n_releases = 0;
    send_output(conn, passed_fd);
    if (conn->failure.status == GPUC_OK)
        return GPUC_OK;
    if (job) {
        job_drop(*job);
        *job = NULL;
    }
    return FAIL(err, conn->failure.status, "%s", conn->failure.message);
}

gpuc_status connection_send(gpuc_connection *conn, Gpuc__Request *request, int passed_fd,
                            gpuc_job **job, gpuc_error *err)
{
    REQUIRE(err, conn);
    TRY(check_usable(conn, err));
    request->quiet = !job;
    if (!request->timeout_ms)
        request->timeout_ms = conn->timeout_ms;
    request->releases = conn->releases;
    request->n_releases = conn->n_releases;
    size_t size_bytes = gpuc__request__get_packed_size(request);
    if (size_bytes > MAX_REQUEST_BYTES)
        return FAIL(err, GPUC_E_LIMIT, "the request takes %zu bytes, and the limit is %d",
                    size_bytes, MAX_REQUEST_BYTES);
    struct frame_header header = {(uint32_t)size_bytes, passed_fd != NO_FD};
    if (!frame_append(&conn->output, header, &request->base))
        return FAIL_MEMORY(err);
    return transmit(conn, passed_fd, job, err);
}

gpuc_status connection_await(gpuc_job *job, int timeout_ms, gpuc_error *err)
{
    gpuc_connection *conn = job->conn;
    if (job->reply)
        return GPUC_OK;
    TRY(check_usable(conn, err));
    int64_t start_ns = now_ns();
    int64_t spin_ns = conn->spins && conn->last_wait_ns < QUICK_WAIT_NS ? SPIN_NS : 0;
    while (!job->reply) {
        if (conn->failure.status != GPUC_OK)
            return check_usable(conn, err);
        int64_t waited_ns = now_ns() - start_ns;
        int left_ms = timeout_ms < 0 ? FOREVER : timeout_ms - (int)(waited_ns / NS_PER_MS);
        bool is_late = timeout_ms >= 0 && left_ms <= 0;
        bool sleeps = !is_late && waited_ns >= spin_ns;
        if (sleeps && poll(&(struct pollfd){conn->fd, POLLIN}, 1, left_ms) < 0 && errno == EINTR)
            return FAIL(err, GPUC_E_CANCELLED, "a signal interrupted the wait");
        if (!receive(conn) && is_late && conn->failure.status == GPUC_OK)
            return FAIL(err, GPUC_E_TIMEOUT, "the request has not ended after %d ms", timeout_ms);
    }
    conn->last_wait_ns = now_ns() - start_ns;
    return GPUC_OK;
}

gpuc_status connection_finish(gpuc_job *job, gpuc_error *err)
{
    while (connection_await(job, FOREVER, NULL) != GPUC_OK)
        TRY(check_usable(job->conn, err));
    return job_status(job, err);
}

gpuc_status connection_call(gpuc_connection *conn, Gpuc__Request *request, gpuc_job **job,
                            gpuc_error *err)
{
    gpuc_job *sent;
    TRY(connection_send(conn, request, NO_FD, &sent, err));
    gpuc_status status = connection_finish(sent, err);
    if (status == GPUC_OK && job)
        *job = sent;
    else
        gpuc_job_free(sent);
    return status;
}

gpuc_status connection_greet(gpuc_connection *conn, const struct greeting *greeting,
                             gpuc_error *err)
{
    if (!byte_queue_append(&conn->output, greeting, sizeof(*greeting)))
        return FAIL_MEMORY(err);
    gpuc_job *job;
    TRY(transmit(conn, NO_FD, &job, err));
    gpuc_status status = connection_finish(job, err);
    conn->last_wait_ns = 0; /* a slow greeting does not mean a busy daemon */
    gpuc_job_free(job);
    return status;
}

gpuc_status gpuc_flush(gpuc_connection *conn, gpuc_error *err)
{
    REQUIRE(err, conn);
    if (conn->n_releases == 0)
        return GPUC_OK;
    return connection_send(conn, &(Gpuc__Request)GPUC__REQUEST__INIT, NO_FD, NULL, err);
}

void gpuc_job_free(gpuc_job *job)
{
    if (!job)
        return;
    gpuc_connection *conn = job->conn;
    if (job_drop(job) > MAX_INLINE_BYTES)
        gpuc_flush(conn, NULL); /* worth a system call to get the memory back now */
}

ProtobufCBinaryData *wire_texts(const char *const *texts, size_t n_texts)
{
    ProtobufCBinaryData *list = calloc(n_texts + 1, sizeof(*list));
    for (size_t i = 0; list && i < n_texts; i++)
        list[i] = wire_text(texts[i]);
    return list;
}
