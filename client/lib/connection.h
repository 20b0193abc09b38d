/* The exchange of requests and replies on a connection. Once the socket fails, every call reports
 * that failure. */
#pragma once

#include <string.h>

#include "connection_state.h"

enum {
    NO_FD = -1,
    FOREVER = -1,
};

/* A request whose body is `member`, of the case named `CASE`. */
#define REQUEST(CASE, member, body)                                               \
    ((Gpuc__Request){.base = PROTOBUF_C_MESSAGE_INIT(&gpuc__request__descriptor), \
                     .body_case = GPUC__REQUEST__BODY_##CASE,                     \
                     .member = (body)})
#define EMPTY_REQUEST(CASE, member) REQUEST(CASE, member, &(Gpuc__Empty)GPUC__EMPTY__INIT)

static inline ProtobufCBinaryData wire_text(const char *text)
{
    return (ProtobufCBinaryData){text ? strlen(text) : 0, (uint8_t *)text};
}

static inline Gpuc__Source wire_source(gpuc_handle handle, const char *name)
{
    Gpuc__Source source = GPUC__SOURCE__INIT;
    source.handle = handle;
    source.name = wire_text(name);
    return source;
}

/* Sends the greeting and waits for its answer. */
gpuc_status connection_greet(gpuc_connection *conn, const struct greeting *greeting,
                             gpuc_error *err);
/* Sends `request`, with the waiting releases and `passed_fd`. With no `job` it gets no reply. */
gpuc_status connection_send(gpuc_connection *conn, Gpuc__Request *request, int passed_fd,
                            gpuc_job **job, gpuc_error *err);
/* Sends `request` and waits. If it ends well, `job`, unless NULL, holds the reply. */
gpuc_status connection_call(gpuc_connection *conn, Gpuc__Request *request, gpuc_job **job,
                            gpuc_error *err);
/* Waits until the job has its reply, whatever that says; see gpuc_job_wait. */
gpuc_status connection_await(gpuc_job *job, int timeout_ms, gpuc_error *err);
/* Waits, whatever signals arrive, and gives the request's status. */
gpuc_status connection_finish(gpuc_job *job, gpuc_error *err);
/* The list of `texts` for a message; free it. NULL when out of memory. */
ProtobufCBinaryData *wire_texts(const char *const *texts, size_t n_texts);
