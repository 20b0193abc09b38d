/* Requests about names and handles. */
#include <stdlib.h>

#include "request/pipeline.h"
#include "request/saving.h"
#include "server/describe.h"
#include "server/handlers.h"

enum status handle_describe(struct call *call, const Gpuc__Source *source)
{
    struct value *value;
    const char *name;
    TRY(call_source(call, source, &value, &name));
    TRY(describe_begin(call, 1));
    return describe_value(call, value, name, call->reply.values[0]);
}

enum status handle_open(struct call *call, const Gpuc__Link *link)
{
    const char *name;
    struct value *value;
    TRY(call_text(call, link->name, "the name", &name));
    TRY(request_read_name(call->request, name, &value));
    return call_set_handle(call, link->handle, value);
}

enum status handle_bind(struct call *call, const Gpuc__Link *link)
{
    const char *name;
    struct value *value;
    TRY(call_text(call, link->name, "the name", &name));
    TRY(request_use_handle(call->request, link->handle, &value));
    if (value->kind == VALUE_PREPARED)
        return FAIL(call->err, E_TYPE,
                    "a prepared pipeline cannot have a name; store it with `fn`");
    return call_set_name(call, name, value);
}

enum status handle_remove(struct call *call, const Gpuc__Names *message)
{
    const char **names = call_texts(call, message->names, message->n_names, "a name");
    if (!names)
        return call->err->status;
    call->conn->used_devices = true;
    return request_remove_names(call->request, names, (int)message->n_names);
}

enum status handle_save(struct call *call, const Gpuc__Names *message)
{
    const char **names = call_texts(call, message->names, message->n_names, "a name");
    if (!names)
        return call->err->status;
    return request_save_names(call->request, names, (int)message->n_names);
}

enum status handle_list_names(struct call *call)
{
    TRY(request_wait(call->request, 0));
    const struct names *names = &call->conn->server->engine.names;
    TRY(describe_begin(call, (size_t)names->count));
    const struct name **sorted = names_sorted(names);
    enum status status = sorted ? OK : FAIL_MEMORY(call->err);
    for (int i = 0; status == OK && i < names->count; i++)
        status = describe_value(call, sorted[i]->value, sorted[i]->text, call->reply.values[i]);
    free(sorted);
    return status;
}

static void consume(struct connection *conn, uint64_t id)
{
    struct handles *handles = &conn->session.handles;
    uint64_t *oldest = &conn->moved[conn->n_moves++ % REMEMBERED_MOVES];
    const struct handle *forgotten = handles_find(handles, *oldest);
    if (forgotten && forgotten->consumed)
        handles_release(handles, *oldest);
    *oldest = id;
    handle_consume(handles_find(handles, id));
}

enum status handle_move(struct call *call, const Gpuc__Move *move)
{
    struct device *device;
    struct value *value;
    TRY(call_device(call, move->device, &device));
    TRY(request_use_handle(call->request, move->handle, &value));
    if (!value_device(value))
        return FAIL(call->err, E_TYPE, "%s lives on no device", value_kind_phrase(value->kind));
    call->conn->used_devices = true;
    if (value_device(value) != device)
        TRY(request_copy_to(call->request, value, device, &value));
    TRY(request_wait(call->request, 0)); /* a move that fails must leave its handle */
    TRY(call_set_handle(call, move->moved, value));
    consume(call->conn, move->handle);
    return OK;
}
