#include "server/rpc.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lang/utf8.h"
#include "server/handlers.h"
#include "server/jobs.h"
#include "server/transfer.h"

enum {
    /* Unpacking can take fifty times a message's size. */
    MAX_UNPACKED_BYTES = 4 * MAX_REQUEST_BYTES
};

/* The arena zeroes the spare byte, so every `bytes` field is followed by a NUL. */
static void *allocate(void *arena, size_t size_bytes)
{
    return arena_alloc(arena, size_bytes + 1);
}

static void keep(void *arena, void *memory)
{
    (void)arena, (void)memory;
}

static void rpc_free(struct rpc *rpc)
{
    rpc->conn->n_rpcs--;
    rpc->conn->rpc_bytes -= rpc->counted_bytes;
    connection_changed(rpc->conn);
    if (rpc->fd >= 0)
        close(rpc->fd);
    arena_fini(&rpc->arena);
    free(rpc);
}

struct rpc *rpc_new(struct connection *conn, const uint8_t *message, struct frame_header header)
{
    struct rpc *rpc = malloc(sizeof(*rpc));
    if (!rpc) {
        connection_fail(conn, E_MEMORY, OUT_OF_HOST_MEMORY);
        return NULL;
    }
    *rpc = (struct rpc){.conn = conn,
                        .arena.limit_bytes = MAX_UNPACKED_BYTES,
                        .fd = header.n_fds ? fd_queue_take(&conn->fds) : -1,
                        .reply = GPUC__REPLY__INIT};
    conn->n_rpcs++;
    ProtobufCAllocator allocator = {allocate, keep, &rpc->arena};
    rpc->message = gpuc__request__unpack(&allocator, header.size_bytes, message);
    rpc->arena.limit_bytes = 0;
    if (rpc->message)
        return rpc;
    connection_fail(conn, E_PROTOCOL, "a frame is not a request, or needs over %s to unpack",
                    size_text(MAX_UNPACKED_BYTES).text);
    rpc_free(rpc);
    return NULL;
}

static void report_failure(struct rpc *rpc, const struct error *error)
{
    struct connection *conn = rpc->conn;
    if (rpc->message->body_case == GPUC__REQUEST__BODY_CHUNK && conn->transfer)
        error_copy(&conn->transfer->failure, error);
    if (rpc->message->quiet) {
        error_copy(&conn->deferred, error);
        return;
    }
    for (uint64_t i = 0; i < rpc->n_handles; i++)
        handles_release(&conn->session.handles, rpc->first_handle + i);
    Gpuc__Reply reply = GPUC__REPLY__INIT;
    reply.status = error->status;
    reply.message = (char *)error_message(error);
    connection_reply(conn, &reply);
}

static void report_success(struct rpc *rpc)
{
    struct server *server = rpc->conn->server;
    server->bytes_uploaded += rpc->uploaded_bytes;
    server->bytes_downloaded += rpc->downloaded_bytes;
    if (!rpc->message->quiet)
        connection_reply(rpc->conn, &rpc->reply);
}

static void on_done(void *context, struct request *request, const struct error *error)
{
    (void)request;
    struct rpc *rpc = context;
    jobs_remove(rpc);
    struct error late = {0};
    rpc->err = &late;
    if (!error && rpc->conclude && rpc->conclude(rpc) != OK)
        error = &late;
    if (error)
        report_failure(rpc, error);
    else
        report_success(rpc);
    error_clear(&late);
    rpc_free(rpc);
}

void rpc_start(struct rpc *rpc)
{
    struct connection *conn = rpc->conn;
    const Gpuc__Request *message = rpc->message;
    for (size_t i = 0; i < message->n_releases; i++) {
        task_share(1);
        handles_release(&conn->session.handles, message->releases[i]);
    }
    rpc->request = request_begin(&conn->session, on_done, rpc);
    if (!rpc->request) {
        connection_fail(conn, E_MEMORY, OUT_OF_HOST_MEMORY);
        rpc_free(rpc);
        return;
    }
    rpc->err = request_error(rpc->request);
    jobs_add(rpc);
    handle_message(rpc);
    rpc->counted_bytes = rpc->arena.total_bytes;
    conn->rpc_bytes += rpc->counted_bytes;
    request_end(rpc->request);
}

void *rpc_alloc(struct rpc *rpc, size_t count, size_t size_bytes)
{
    void *memory = arena_array(&rpc->arena, count, size_bytes);
    if (!memory)
        (void)FAIL_MEMORY(rpc->err);
    return memory;
}

void *rpc_messages(struct rpc *rpc, size_t count, const ProtobufCMessageDescriptor *type)
{
    void **list = rpc_alloc(rpc, count, sizeof(void *) + type->sizeof_message);
    for (size_t i = 0; list && i < count; i++) {
        list[i] = (char *)(list + count) + i * type->sizeof_message;
        protobuf_c_message_init(type, list[i]);
    }
    return list;
}

char *rpc_copy(struct rpc *rpc, const char *text)
{
    size_t size_bytes = strlen(text) + 1;
    char *copy = rpc_alloc(rpc, size_bytes, 1);
    return copy ? memcpy(copy, text, size_bytes) : NULL;
}

enum status rpc_text(struct rpc *rpc, ProtobufCBinaryData bytes, const char *what,
                     const char **text)
{
    *text = bytes.len ? (const char *)bytes.data : "";
    if (strlen(*text) != bytes.len)
        return FAIL(rpc->err, E_INVALID, "%s holds a NUL byte", what);
    if (!utf8_is_valid(*text, bytes.len))
        return FAIL(rpc->err, E_INVALID, "%s is not UTF-8", what);
    return OK;
}

const char **rpc_texts(struct rpc *rpc, const ProtobufCBinaryData *list, size_t count,
                       const char *what)
{
    const char **texts = rpc_alloc(rpc, count, sizeof(*texts));
    for (size_t i = 0; texts && i < count; i++)
        if (rpc_text(rpc, list[i], what, &texts[i]) != OK)
            return NULL;
    return texts;
}

enum status rpc_device(struct rpc *rpc, ProtobufCBinaryData name, struct device **device)
{
    const struct device_set *devices = rpc->conn->server->devices;
    const char *text;
    TRY(rpc_text(rpc, name, "the device's name", &text));
    if (*text)
        return device_set_find(devices, text, device, rpc->err);
    *device = device_set_at(devices, 0);
    return OK;
}

enum status rpc_source(struct rpc *rpc, const Gpuc__Source *source, struct value **value,
                       const char **name)
{
    *name = "";
    if (!source || (!source->handle && !source->name.len))
        return FAIL(rpc->err, E_HANDLE, "the request gives neither a handle nor a name");
    if (source->handle)
        return request_use_handle(rpc->request, source->handle, value);
    TRY(rpc_text(rpc, source->name, "the name", name));
    return request_peek_name(rpc->request, *name, value);
}

enum status rpc_set_handle(struct rpc *rpc, uint64_t id, struct value *value)
{
    TRY(request_set_handle(rpc->request, id, value));
    rpc->first_handle = id;
    rpc->n_handles = 1;
    return OK;
}

enum status rpc_set_name(struct rpc *rpc, const char *name, struct value *value)
{
    TRY(request_claim_names(rpc->request, &name, 1));
    return request_write_name(rpc->request, name, value);
}
