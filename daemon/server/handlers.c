#include "server/handlers.h"

static const ProtobufCMessage *find_unknown(const ProtobufCMessage *message);

static const ProtobufCMessage *find_unknown_in(const ProtobufCMessage *message,
                                               const ProtobufCFieldDescriptor *field)
{
    const char *quantifier = (const char *)message + field->quantifier_offset;
    ProtobufCMessage *const *items = (const void *)((const char *)message + field->offset);
    if (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF && *(const uint32_t *)quantifier != field->id)
        return NULL;
    if (field->label != PROTOBUF_C_LABEL_REPEATED)
        return *items ? find_unknown(*items) : NULL;
    items = *(ProtobufCMessage *const *const *)items;
    const ProtobufCMessage *found = NULL;
    for (size_t i = 0; !found && i < *(const size_t *)quantifier; i++)
        found = find_unknown(items[i]);
    return found;
}

/* The message, or one inside it, that has a field from a later protocol. */
static const ProtobufCMessage *find_unknown(const ProtobufCMessage *message)
{
    const ProtobufCMessage *found = message->n_unknown_fields ? message : NULL;
    for (unsigned i = 0; !found && i < message->descriptor->n_fields; i++)
        if (message->descriptor->fields[i].type == PROTOBUF_C_TYPE_MESSAGE)
            found = find_unknown_in(message, &message->descriptor->fields[i]);
    return found;
}

static enum status conclude_sync(struct rpc *rpc)
{
    enum status status = error_copy(rpc->err, &rpc->conn->deferred);
    error_clear(&rpc->conn->deferred);
    return status;
}

/* The reply waits until the stop has begun, by when no new client can reach this daemon. */
static enum status handle_stop(struct rpc *rpc)
{
    struct server *server = rpc->conn->server;
    if (!rpc->conn->admission.may_stop)
        return FAIL(rpc->err, E_PERMISSION, "only root and the daemon's own user may stop it");
    if (server->hooks)
        server->hooks->on_stop_asked(server);
    else
        server_stop(server);
    while (!server->stopping)
        task_wait(&server->stop_begun);
    return OK;
}

static enum status dispatch(struct rpc *rpc, const Gpuc__Request *message)
{
    switch (message->body_case) {
    case GPUC__REQUEST__BODY_RUN:
        return handle_run(rpc, message->run);
    case GPUC__REQUEST__BODY_PREPARE:
        return handle_prepare(rpc, message->prepare);
    case GPUC__REQUEST__BODY_BUILD:
        return handle_build(rpc, message->build);
    case GPUC__REQUEST__BODY_UPLOAD:
        return handle_upload(rpc, message->upload);
    case GPUC__REQUEST__BODY_DOWNLOAD:
        return handle_download(rpc, message->download);
    case GPUC__REQUEST__BODY_CHUNK:
        return handle_chunk(rpc, message->chunk);
    case GPUC__REQUEST__BODY_FINISH:
        return handle_finish(rpc, message->finish);
    case GPUC__REQUEST__BODY_ATTACH:
        return handle_attach(rpc, message->attach);
    case GPUC__REQUEST__BODY_DETACH:
        return handle_detach(rpc, message->detach);
    case GPUC__REQUEST__BODY_DESCRIBE:
        return handle_describe(rpc, message->describe);
    case GPUC__REQUEST__BODY_OPEN:
        return handle_open(rpc, message->open);
    case GPUC__REQUEST__BODY_BIND:
        return handle_bind(rpc, message->bind);
    case GPUC__REQUEST__BODY_REMOVE:
        return handle_remove(rpc, message->remove);
    case GPUC__REQUEST__BODY_SAVE:
        return handle_save(rpc, message->save);
    case GPUC__REQUEST__BODY_LIST_NAMES:
        return handle_list_names(rpc);
    case GPUC__REQUEST__BODY_MOVE:
        return handle_move(rpc, message->move);
    case GPUC__REQUEST__BODY_LIST_DEVICES:
        return handle_list_devices(rpc);
    case GPUC__REQUEST__BODY_LIST_FUNCTIONS:
        return handle_list_functions(rpc);
    case GPUC__REQUEST__BODY_LIST_COUNTERS:
        return handle_list_counters(rpc);
    case GPUC__REQUEST__BODY_WARM:
        return handle_warm(rpc, message->warm);
    case GPUC__REQUEST__BODY_GET_TUNING:
        return handle_get_tuning(rpc, message->get_tuning);
    case GPUC__REQUEST__BODY_SET_TUNING:
        return handle_set_tuning(rpc, message->set_tuning);
    case GPUC__REQUEST__BODY_LIST_JOBS:
        return handle_list_jobs(rpc);
    case GPUC__REQUEST__BODY_CANCEL:
        return handle_cancel(rpc, message->cancel);
    case GPUC__REQUEST__BODY_SYNC:
        rpc->conclude = conclude_sync;
        return OK;
    case GPUC__REQUEST__BODY_STOP:
        return handle_stop(rpc);
    default: /* only releases */
        return OK;
    }
}

enum status handle_message(struct rpc *rpc)
{
    /* Ignoring a later client's option would give a wrong answer without a word. */
    const ProtobufCMessage *newer = find_unknown(&rpc->message->base);
    if (newer)
        return FAIL(rpc->err, E_UNSUPPORTED,
                    "gpucd " GPUC_VERSION_TEXT " does not know field %u of %s",
                    newer->unknown_fields[0].tag, newer->descriptor->short_name);
    return dispatch(rpc, rpc->message);
}
