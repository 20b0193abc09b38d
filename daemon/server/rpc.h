/* A call: one message from a client, the request that carries it out, and its reply. Every call is
 * a request of the connection's session, which is what keeps replies in order. */
#pragma once

#include "base/arena.h"
#include "server/connection.h"

struct rpc {
    struct connection *conn;
    struct rpc *prev, *next; /* among the server's jobs, if it is one */
    uint64_t start_ns;
    struct arena arena; /* the message, the reply and all that they point to */
    size_t counted_bytes;
    const Gpuc__Request *message;
    int fd; /* that came with it, or -1 */

    struct request *request;
    struct error *err; /* the request's */
    Gpuc__Reply reply;
    /* The handles that it makes. They are released again if the reply tells of a failure. */
    uint64_t first_handle, n_handles;
    uint64_t uploaded_bytes, downloaded_bytes; /* counted if it succeeds */
    /* Completes the reply once the request has succeeded. May be NULL. */
    enum status (*conclude)(struct rpc *rpc);
    const struct step_report *steps;
    bool would_replay;
    const char *skipped; /* as in pipeline_output */
};

/* Unpacks a frame. NULL, having failed the connection, if it cannot. */
struct rpc *rpc_new(struct connection *conn, const uint8_t *message, struct frame_header header);
/* Within the connection's task. The call frees itself when its request has finished. */
void rpc_start(struct rpc *rpc);

/* These record a failure in the call. */

/* Zeroed; NULL on failure. */
void *rpc_alloc(struct rpc *rpc, size_t count, size_t size_bytes);
/* A list for the reply: `count` pointers to initialised messages. NULL on failure. */
void *rpc_messages(struct rpc *rpc, size_t count, const ProtobufCMessageDescriptor *type);
/* A copy for the reply; NULL on failure. */
char *rpc_copy(struct rpc *rpc, const char *text);
/* Bytes of the message as a C string. `what` names them in the error. */
enum status rpc_text(struct rpc *rpc, ProtobufCBinaryData bytes, const char *what,
                     const char **text);
/* The same for a list; NULL on failure. */
const char **rpc_texts(struct rpc *rpc, const ProtobufCBinaryData *list, size_t count,
                       const char *what);
/* The named device, or the default one if `name` is empty. */
enum status rpc_device(struct rpc *rpc, ProtobufCBinaryData name, struct device **device);
/* The value of a handle or name, held by the request but not loaded. `name` gets the name, or "".
 * Waits. */
enum status rpc_source(struct rpc *rpc, const Gpuc__Source *source, struct value **value,
                       const char **name);
/* Makes the call's one handle. */
enum status rpc_set_handle(struct rpc *rpc, uint64_t id, struct value *value);
/* Gives one name a value when the request succeeds. Waits. */
enum status rpc_set_name(struct rpc *rpc, const char *name, struct value *value);
