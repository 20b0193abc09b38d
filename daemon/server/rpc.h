/* A call: one message from a client, the request that carries it out, and its reply. Every call is
 * a request of the connection's session, which is what keeps replies in order. */
#pragma once

#include "base/arena.h"
#include "server/connection.h"

struct call {
    struct connection *conn;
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
    enum status (*conclude)(struct call *call);
    const struct step_report *steps;
};

/* Unpacks a frame. NULL, having failed the connection, if it cannot. */
struct call *call_new(struct connection *conn, const uint8_t *message, struct frame_header header);
/* Within the connection's task. The call frees itself when its request has finished. */
void call_start(struct call *call);

/* These record a failure in the call. */

/* Zeroed; NULL on failure. */
void *call_alloc(struct call *call, size_t count, size_t size_bytes);
/* A list for the reply: `count` pointers to initialised messages. NULL on failure. */
void *call_messages(struct call *call, size_t count, const ProtobufCMessageDescriptor *type);
/* A copy for the reply; NULL on failure. */
char *call_copy(struct call *call, const char *text);
/* Bytes of the message as a C string. `what` names them in the error. */
enum status call_text(struct call *call, ProtobufCBinaryData bytes, const char *what,
                      const char **text);
/* The same for a list; NULL on failure. */
const char **call_texts(struct call *call, const ProtobufCBinaryData *list, size_t count,
                        const char *what);
/* The named device, or the default one if `name` is empty. */
enum status call_device(struct call *call, ProtobufCBinaryData name, struct device **device);
/* The value of a handle or name, held by the request but not loaded. `name` gets the name, or "".
 * Waits. */
enum status call_source(struct call *call, const Gpuc__Source *source, struct value **value,
                        const char **name);
/* Makes the call's one handle. */
enum status call_set_handle(struct call *call, uint64_t id, struct value *value);
/* Gives one name a value when the request succeeds. Waits. */
enum status call_set_name(struct call *call, const char *name, struct value *value);
