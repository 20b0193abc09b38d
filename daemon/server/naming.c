/* Requests about names and handles. */
#include <stdlib.h>

#include "request/pipeline.h"
#include "request/saving.h"
#include "server/describe.h"
#include "server/handlers.h"

enum status handle_describe(struct rpc *rpc, const Gpuc__Source *source)
{
    struct value *value;
    const char *name;
    TRY(rpc_source(rpc, source, &value, &name));
    TRY(describe_begin(rpc, 1));
    return describe_value(rpc, value, name, rpc->reply.values[0]);
}

enum status handle_open(struct rpc *rpc, const Gpuc__Link *link)
{
    const char *name;
    struct value *value;
    TRY(rpc_text(rpc, link->name, "the name", &name));
    TRY(request_read_name(rpc->request, name, &value));
    return rpc_set_handle(rpc, link->handle, value);
}

enum status handle_bind(struct rpc *rpc, const Gpuc__Link *link)
{
    const char *name;
    struct value *value;
    TRY(rpc_text(rpc, link->name, "the name", &name));
    TRY(request_use_handle(rpc->request, link->handle, &value));
    if (value->kind == VALUE_PREPARED)
        return FAIL(rpc->err, E_TYPE, "a prepared pipeline cannot have a name; store it with `fn`");
    return rpc_set_name(rpc, name, value);
}

enum status handle_remove(struct rpc *rpc, const Gpuc__Names *message)
{
    const char **names = rpc_texts(rpc, message->names, message->n_names, "a name");
    if (!names)
        return rpc->err->status;
    rpc->conn->used_devices = true;
    return request_remove_names(rpc->request, names, (int)message->n_names);
}

enum status handle_save(struct rpc *rpc, const Gpuc__Names *message)
{
    const char **names = rpc_texts(rpc, message->names, message->n_names, "a name");
    if (!names)
        return rpc->err->status;
    TRY(request_save_names(rpc->request, names, (int)message->n_names));
    struct name_list unsaved;
    TRY(request_find_unsaved(rpc->request, names, (int)message->n_names, &unsaved));
    TRY(describe_begin(rpc, (size_t)unsaved.count));
    for (int i = 0; i < unsaved.count; i++)
        TRY(describe_value(rpc, unsaved.items[i]->value, unsaved.items[i]->text,
                           rpc->reply.values[i]));
    return OK;
}

enum status handle_list_names(struct rpc *rpc)
{
    TRY(request_wait(rpc->request, 0));
    const struct names *names = &rpc->conn->server->engine.names;
    TRY(describe_begin(rpc, (size_t)names->count));
    const struct name **sorted = names_sorted(names);
    enum status status = sorted ? OK : FAIL_MEMORY(rpc->err);
    for (int i = 0; status == OK && i < names->count; i++)
        status = describe_value(rpc, sorted[i]->value, sorted[i]->text, rpc->reply.values[i]);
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

enum status handle_move(struct rpc *rpc, const Gpuc__Move *move)
{
    struct device *device;
    struct value *value;
    TRY(rpc_device(rpc, move->device, &device));
    TRY(request_use_handle(rpc->request, move->handle, &value));
    if (!value_device(value))
        return FAIL(rpc->err, E_TYPE, "%s lives on no device", value_kind_phrase(value->kind));
    rpc->conn->used_devices = true;
    if (value_device(value) != device)
        TRY(request_copy_to(rpc->request, value, device, &value));
    TRY(request_wait(rpc->request, 0)); /* a move that fails must leave its handle */
    TRY(rpc_set_handle(rpc, move->moved, value));
    consume(rpc->conn, move->handle);
    return OK;
}
