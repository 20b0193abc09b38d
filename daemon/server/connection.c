#include "server/connection.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "server/greeting.h"
#include "server/loop.h"
#include "server/region.h"
#include "server/rpc.h"
#include "server/transfer.h"

enum {
    MAX_UNREAD_REPLY_BYTES = 1 << 20,
    MAX_RPC_BYTES = 16 << 20,
    READ_AHEAD_BYTES = 64 << 10,
    FRAMES_PER_TIME_SLICE = 16, /* then other connections go */
    MAX_FAULT_BYTES = 256,
    /* Linux sends this much on a Unix socket whole or not at all. */
    ATOMIC_SEND_BYTES = 2048,
};

void connection_changed(struct connection *conn)
{
    if (!conn->prev_changed)
        DL_APPEND2(conn->server->changed, conn, prev_changed, next_changed);
}

void connection_close(struct connection *conn)
{
    if (conn->closing)
        return;
    conn->closing = true;
    connection_changed(conn);
}

static bool append_reply(struct byte_queue *output, const Gpuc__Reply *reply)
{
    size_t size_bytes = gpuc__reply__get_packed_size(reply);
    return size_bytes <= INT32_MAX &&
           frame_append(output, (struct frame_header){(uint32_t)size_bytes}, &reply->base);
}

void connection_fail(struct connection *conn, enum status status, const char *format, ...)
{
    char message[MAX_FAULT_BYTES];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof(message), format, args);
    va_end(args);
    if (!conn->closing)
        farewell_append(&conn->output, status, message);
    connection_close(conn);
}

static void fail_memory(struct connection *conn)
{
    connection_fail(conn, E_MEMORY, OUT_OF_HOST_MEMORY);
}

void connection_reply(struct connection *conn, const Gpuc__Reply *reply)
{
    if (!conn->closing && !append_reply(&conn->output, reply))
        fail_memory(conn);
    connection_changed(conn);
}

static void take_greeting(struct connection *conn)
{
    struct greeting greeting;
    struct error err = {0};
    size_t length = byte_queue_length(&conn->input);
    if (greeting_read(byte_queue_front(&conn->input), length, &greeting, &err) != OK) {
        connection_fail(conn, err.status, "%s", error_message(&err));
    } else if (length >= sizeof(greeting)) {
        byte_queue_drop(&conn->input, sizeof(greeting));
        conn->greeted = true;
        conn->newest_type = MAX(greeting.newest_type, TYPE_STR);
        connection_reply(conn, &(Gpuc__Reply)GPUC__REPLY__INIT);
    }
    error_clear(&err);
}

/* The next frame's message, if all of it is here. */
static const uint8_t *peek_frame(struct connection *conn, struct frame_header *header)
{
    if (!conn->greeted)
        return NULL;
    const uint8_t *message = frame_peek(&conn->input, header);
    if (header->size_bytes > MAX_REQUEST_BYTES)
        connection_fail(conn, E_LIMIT, "a frame of %u bytes is past the limit of %d",
                        header->size_bytes, MAX_REQUEST_BYTES);
    else if (message && header->n_fds > (uint32_t)MIN(conn->fds.count, 1))
        connection_fail(conn, E_PROTOCOL, "a frame declares %u descriptors, and may have %d",
                        header->n_fds, MIN(conn->fds.count, 1));
    else if (conn->fds.count && byte_queue_length(&conn->input) == 0)
        connection_fail(conn, E_PROTOCOL, "a descriptor came that no frame declares");
    return conn->closing ? NULL : message;
}

static bool is_backed_up(const struct connection *conn)
{
    return byte_queue_length(&conn->output) > MAX_UNREAD_REPLY_BYTES ||
           conn->rpc_bytes > MAX_RPC_BYTES;
}

static void serve_frames(void *context)
{
    struct connection *conn = context;
    struct frame_header header;
    for (int served = 0;
         served < FRAMES_PER_TIME_SLICE && !task_is_overdue() && !is_backed_up(conn); served++) {
        const uint8_t *message = peek_frame(conn, &header);
        if (!message)
            break;
        struct rpc *rpc = rpc_new(conn, message, header);
        frame_drop(&conn->input, header);
        if (rpc)
            rpc_start(rpc);
    }
    conn->has_task = false;
    connection_changed(conn);
}

static void start_task(struct connection *conn)
{
    struct frame_header header;
    if (conn->has_task || is_backed_up(conn) || !peek_frame(conn, &header))
        return;
    conn->has_task = task_spawn(serve_frames, conn);
    if (!conn->has_task)
        fail_memory(conn);
}

/* Says whether anything came. */
static bool receive(struct connection *conn)
{
    ssize_t received = byte_queue_receive(&conn->input, conn->fd, &conn->fds);
    if (received > 0 && !conn->greeted)
        take_greeting(conn);
    if (received > 0)
        start_task(conn);
    else if (received < 0 && errno == ETOOMANYREFS)
        connection_fail(conn, E_LIMIT, "more descriptors came than the daemon can take");
    else if (received < 0 && errno == ENOMEM)
        fail_memory(conn);
    else if (received == 0 || (errno != EAGAIN && errno != EINTR))
        connection_close(conn);
    return received > 0;
}

void connection_wind_down(struct connection *conn)
{
    while (!conn->closing && byte_queue_length(&conn->input) < MAX_REQUEST_BYTES && receive(conn))
        continue;
    connection_changed(conn);
}

static bool is_working(const struct connection *conn)
{
    return conn->has_task || conn->n_rpcs > 0;
}

void connection_close_if_stalled(struct connection *conn)
{
    if (conn->is_stalled && !is_working(conn))
        connection_close(conn);
    conn->is_stalled = true;
}

static bool takes_input(const struct connection *conn)
{
    struct frame_header header;
    if (conn->server->stopping && !conn->transfer)
        return false;
    return byte_queue_length(&conn->input) < READ_AHEAD_BYTES || !frame_peek(&conn->input, &header);
}

static void on_ready(uv_poll_t *poll, int status, int events)
{
    struct connection *conn = poll->data;
    if (status < 0 || events & UV_DISCONNECT)
        connection_close(conn);
    else if (events & UV_READABLE)
        receive(conn);
    connection_changed(conn);
}

static void watch(struct connection *conn)
{
    int events = UV_DISCONNECT;
    if (takes_input(conn))
        events |= UV_READABLE;
    if (byte_queue_length(&conn->output))
        events |= UV_WRITABLE;
    if (events != conn->events && uv_poll_start(&conn->poll, events, on_ready) != 0)
        connection_close(conn);
    conn->events = events;
}

static void set_torn(struct connection *conn, bool is_torn)
{
    if (conn->server->shared && is_torn != conn->is_torn)
        conn->server->shared->n_torn[conn->admission.ticket] += is_torn ? 1 : -1;
    conn->is_torn = is_torn;
}

static void send_replies(struct connection *conn)
{
    if (byte_queue_length(&conn->output) > ATOMIC_SEND_BYTES)
        set_torn(conn, true);
    if (byte_queue_length(&conn->output) && byte_queue_send(&conn->output, conn->fd, -1) < 0 &&
        errno != EAGAIN && errno != EINTR)
        connection_close(conn);
    if (byte_queue_length(&conn->output) == 0)
        set_torn(conn, false);
}

/* The supervisor holds the socket too, so closing would not end the connection. The descriptor
 * stays until `poll` is closed, which would otherwise deafen the next client to get its number. */
static void hang_up(struct connection *conn)
{
    uv_poll_stop(&conn->poll);
    shutdown(conn->fd, SHUT_RDWR);
    set_torn(conn, false);
    conn->has_hung_up = true;
    fd_queue_fini(&conn->fds);
    byte_queue_fini(&conn->output);
    session_cancel(&conn->session);
}

static void destroy(struct connection *conn)
{
    struct server *server = conn->server;
    DL_DELETE(server->connections, conn);
    server->n_connections--;
    transfer_free(conn->transfer);
    region_free_all(conn);
    session_fini(&conn->session);
    byte_queue_fini(&conn->input);
    error_clear(&conn->deferred);
    uv_close((uv_handle_t *)&conn->poll, loop_free_data);
    close(conn->fd);
}

void connection_update(struct connection *conn)
{
    DL_DELETE2(conn->server->changed, conn, prev_changed, next_changed);
    conn->prev_changed = NULL;
    conn->is_stalled = false;
    send_replies(conn);
    if (!conn->closing) {
        start_task(conn);
        watch(conn);
        if (conn->server->stopping && !is_working(conn) && !conn->transfer &&
            byte_queue_length(&conn->output) == 0)
            connection_close(conn);
        return;
    }
    if (!conn->has_hung_up)
        hang_up(conn);
    if (!conn->has_task && conn->n_rpcs == 0 && !conn->prev_changed)
        destroy(conn);
}

static enum status attach(struct connection *conn, struct error *err)
{
    if (getsockopt(conn->fd, SOL_SOCKET, SO_PEERCRED, &conn->peer,
                   &(socklen_t){sizeof(conn->peer)}) != 0)
        return FAIL(err, E_PERMISSION, "cannot tell who is connecting: %s", strerror(errno));
    TRY(session_init(&conn->session, &conn->server->engine, err));
    conn->session.read_only = conn->admission.read_only;
    conn->session.bars_kernels = !conn->admission.may_use_kernels;
    int result = uv_poll_init(&conn->server->loop, &conn->poll, conn->fd);
    if (result == 0)
        return OK;
    session_fini(&conn->session);
    return FAIL(err, E_IO, "the daemon cannot watch the socket: %s", uv_strerror(result));
}

void connection_open(struct server *server, int fd, struct admission admission)
{
    struct error err = {0};
    struct connection *conn = malloc(sizeof(*conn));
    if (conn)
        *conn = (struct connection){
            .server = server, .admission = admission, .fd = fd, .poll.data = conn};
    if ((conn ? attach(conn, &err) : FAIL_MEMORY(&err)) != OK) {
        farewell_send(fd, err.status, error_message(&err));
        shutdown(fd, SHUT_RDWR);
        close(fd);
        error_clear(&err);
        free(conn);
        return;
    }
    DL_APPEND(server->connections, conn);
    server->n_connections++;
    receive(conn); /* the greeting is usually here already */
    connection_changed(conn);
}
