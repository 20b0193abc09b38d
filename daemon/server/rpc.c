#include "server/rpc.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lang/utf8.h"
#include "server/handlers.h"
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

static void call_free(struct call *call)
{
    call->conn->n_calls--;
    call->conn->call_bytes -= call->counted_bytes;
    connection_changed(call->conn);
    if (call->fd >= 0)
        close(call->fd);
    arena_fini(&call->arena);
    free(call);
}

struct call *call_new(struct connection *conn, const uint8_t *message, struct frame_header header)
{
    struct call *call = malloc(sizeof(*call));
    if (!call) {
        connection_fail(conn, E_MEMORY, OUT_OF_HOST_MEMORY);
        return NULL;
    }
    *call = (struct call){.conn = conn,
                          .arena.limit_bytes = MAX_UNPACKED_BYTES,
                          .fd = header.n_fds ? fd_queue_take(&conn->fds) : -1,
                          .reply = GPUC__REPLY__INIT};
    conn->n_calls++;
    ProtobufCAllocator allocator = {allocate, keep, &call->arena};
    call->message = gpuc__request__unpack(&allocator, header.size_bytes, message);
    call->arena.limit_bytes = 0;
    if (call->message)
        return call;
    connection_fail(conn, E_PROTOCOL, "a frame is not a request, or needs over %s to unpack",
                    size_text(MAX_UNPACKED_BYTES).text);
    call_free(call);
    return NULL;
}

static void report_failure(struct call *call, const struct error *error)
{
    struct connection *conn = call->conn;
    if (call->message->body_case == GPUC__REQUEST__BODY_CHUNK && conn->transfer)
        error_copy(&conn->transfer->failure, error);
    if (call->message->quiet) {
        error_copy(&conn->deferred, error);
        return;
    }
    for (uint64_t i = 0; i < call->n_handles; i++)
        handles_release(&conn->session.handles, call->first_handle + i);
    Gpuc__Reply reply = GPUC__REPLY__INIT;
    reply.status = error->status;
    reply.message = (char *)error_message(error);
    connection_reply(conn, &reply);
}

static void report_success(struct call *call)
{
    struct server *server = call->conn->server;
    server->bytes_uploaded += call->uploaded_bytes;
    server->bytes_downloaded += call->downloaded_bytes;
    if (!call->message->quiet)
        connection_reply(call->conn, &call->reply);
}

static void on_done(void *context, struct request *request, const struct error *error)
{
    (void)request;
    struct call *call = context;
    struct error late = {0};
    call->err = &late;
    if (!error && call->conclude && call->conclude(call) != OK)
        error = &late;
    if (error)
        report_failure(call, error);
    else
        report_success(call);
    error_clear(&late);
    call_free(call);
}

void call_start(struct call *call)
{
    struct connection *conn = call->conn;
    const Gpuc__Request *message = call->message;
    for (size_t i = 0; i < message->n_releases; i++) {
        task_share(1);
        handles_release(&conn->session.handles, message->releases[i]);
    }
    call->request = request_begin(&conn->session, on_done, call);
    if (!call->request) {
        connection_fail(conn, E_MEMORY, OUT_OF_HOST_MEMORY);
        call_free(call);
        return;
    }
    call->err = request_error(call->request);
    handle_message(call);
    call->counted_bytes = call->arena.total_bytes;
    conn->call_bytes += call->counted_bytes;
    request_end(call->request);
}

void *call_alloc(struct call *call, size_t count, size_t size_bytes)
{
    void *memory = arena_array(&call->arena, count, size_bytes);
    if (!memory)
        (void)FAIL_MEMORY(call->err);
    return memory;
}

void *call_messages(struct call *call, size_t count, const ProtobufCMessageDescriptor *type)
{
    void **list = call_alloc(call, count, sizeof(void *) + type->sizeof_message);
    for (size_t i = 0; list && i < count; i++) {
        list[i] = (char *)(list + count) + i * type->sizeof_message;
        protobuf_c_message_init(type, list[i]);
    }
    return list;
}

char *call_copy(struct call *call, const char *text)
{
    size_t size_bytes = strlen(text) + 1;
    char *copy = call_alloc(call, size_bytes, 1);
    return copy ? memcpy(copy, text, size_bytes) : NULL;
}

enum status call_text(struct call *call, ProtobufCBinaryData bytes, const char *what,
                      const char **text)
{
    *text = bytes.len ? (const char *)bytes.data : "";
    if (strlen(*text) != bytes.len)
        return FAIL(call->err, E_INVALID, "%s holds a NUL byte", what);
    if (!utf8_is_valid(*text, bytes.len))
        return FAIL(call->err, E_INVALID, "%s is not UTF-8", what);
    return OK;
}

const char **call_texts(struct call *call, const ProtobufCBinaryData *list, size_t count,
                        const char *what)
{
    const char **texts = call_alloc(call, count, sizeof(*texts));
    for (size_t i = 0; texts && i < count; i++)
        if (call_text(call, list[i], what, &texts[i]) != OK)
            return NULL;
    return texts;
}

enum status call_device(struct call *call, ProtobufCBinaryData name, struct device **device)
{
    const struct device_set *devices = call->conn->server->devices;
    const char *text;
    TRY(call_text(call, name, "the device's name", &text));
    if (*text)
        return device_set_find(devices, text, device, call->err);
    *device = device_set_at(devices, 0);
    return OK;
}

enum status call_source(struct call *call, const Gpuc__Source *source, struct value **value,
                        const char **name)
{
    *name = "";
    if (!source || (!source->handle && !source->name.len))
        return FAIL(call->err, E_HANDLE, "the request gives neither a handle nor a name");
    if (source->handle)
        return request_use_handle(call->request, source->handle, value);
    TRY(call_text(call, source->name, "the name", name));
    return request_peek_name(call->request, *name, value);
}

enum status call_set_handle(struct call *call, uint64_t id, struct value *value)
{
    TRY(request_set_handle(call->request, id, value));
    call->first_handle = id;
    call->n_handles = 1;
    return OK;
}

enum status call_set_name(struct call *call, const char *name, struct value *value)
{
    TRY(request_claim_names(call->request, &name, 1));
    return request_write_name(call->request, name, value);
}
