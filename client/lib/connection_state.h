/* What a connection and its jobs hold. Replies come in order, so the jobs that await one are a
 * queue. */
#pragma once

#include <sys/queue.h>

#include "error.h"
#include "proto/frame.h"
#include "proto/gpuc.pb-c.h"

/* Any request that gets a reply; the library's own never reach the caller. */
struct gpuc_job {
    TAILQ_ENTRY(gpuc_job) link;
    gpuc_connection *conn;
    Gpuc__Reply *reply; /* NULL until it comes */
    bool abandoned;     /* freed by its owner, and kept until the reply comes */
    /* Only a pipeline's job has these. The arrays match the reply's values or steps. */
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
    uint64_t timeout_ms;
    char *socket_path, *device;
    gpuc_error failure;
    struct byte_queue input, output;
    TAILQ_HEAD(, gpuc_job) jobs;
    gpuc_job *awaited; /* the oldest with no reply */
    /* Handles count up from a random number, so one from another connection is out of range. */
    gpuc_handle first_handle, next_handle;
    gpuc_handle *releases;
    size_t n_releases, releases_capacity;
    LIST_HEAD(, client_region) regions;
    struct client_region *ring;
    uint64_t n_regions_made;
};
