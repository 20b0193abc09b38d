/* A connection's state, and the exchange of requests and replies on it. Replies come in order, so
 * the jobs that await one are a queue. Once the socket fails, every call reports that failure. */
#pragma once

#include <string.h>
#include <sys/queue.h>

#include "error.h"
#include "proto/frame.h"
#include "proto/gpuc.pb-c.h"

enum {
    MAX_WAITING_RELEASES = 256,
    NO_FD = -1,
    FOREVER = -1,
};

/* Any request that gets a reply; the library's own never reach the caller. */
struct gpuc_job {
    TAILQ_ENTRY(gpuc_job) link;
    gpuc_connection *conn;
    Gpuc__Reply *reply; /* NULL until it comes */
    bool abandoned;     /* freed by its owner, and kept until the reply comes */
    /* Of a run, with an element for each of the reply's values or steps. */
    gpuc_handle first_result;
    gpuc_value *results;
    bool *taken;
    gpuc_step *steps;
};

struct gpuc_connection {
    int fd;
    pid_t owner;
    bool spins;
    int64_t last_wait_ns;
    char *socket_path, *device;
    gpuc_error failure;
    struct byte_queue input, output;
    TAILQ_HEAD(, gpuc_job) jobs;
    gpuc_job *awaited; /* the oldest with no reply */
    /* The first is random, which is what makes another connection's handles unknown here. */
    gpuc_handle first_handle, next_handle;
    gpuc_handle *releases;
    size_t n_releases, releases_capacity;
    LIST_HEAD(, region) regions;
    struct region *ring;
    uint64_t n_regions_made;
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
/* The first of `count` new handles. */
gpuc_handle connection_new_handles(gpuc_connection *conn, size_t count);
/* Makes a release wait for the next request. False when out of memory. */
bool connection_release(gpuc_connection *conn, gpuc_handle handle);
/* The list of `texts` for a message; free it. NULL when out of memory. */
ProtobufCBinaryData *wire_texts(const char *const *texts, size_t n_texts);
