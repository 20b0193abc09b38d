/* A space: one namespace, the engine that holds it, and its clients. It has at most one engine at a
 * time. Clients that come while there is none wait for the next, and are never failed for a loss
 * that happened before an engine began to serve them. */
#pragma once

#include "supervisor/client.h"
#include "supervisor/spawn.h"

enum engine_state {
    ENGINE_STARTING,
    ENGINE_SERVING,
    ENGINE_STOPPING,
};

struct engine_process {
    struct space *space;
    pid_t pid;
    enum engine_state state;
    uint64_t since_ms; /* when it entered that state, on the loop's clock */
    int channel_fd;
    uv_poll_t channel;
    uint64_t n_handed;                    /* clients */
    uint64_t n_awaited, awaited_since_ms; /* how many it should have taken by now */
    bool was_ready, is_empty;
    bool may_stop_daemon; /* it has had a client that may */
    uint64_t empty_since_ms;
    char failure[LOST_NAMES_REASON_BYTES]; /* why it gave up or was killed, if it did or was */
};

struct space {
    struct supervisor *supervisor;
    struct space *prev, *next;
    struct space_id id;
    int shared_fd;
    struct shared_state *shared;
    struct client *waiting, *served;

    struct engine_process *engine; /* or NULL */
    bool is_wanted;                /* it gets an engine even if no client waits */
    bool is_forgotten;
    int n_failures; /* of its latest engines, in a row */
    uint64_t next_start_ms;
    uv_timer_t timer; /* wakes the loop when something is due */
};

enum status space_new(struct supervisor *supervisor, const struct space_id *id,
                      struct space **result, struct error *err);
/* Once it has no engine and no client. */
void space_free(struct space *space);
/* Starts or stops its engine and hands over clients, as far as each is due. */
void space_update(struct space *space);
/* Whether it has no client, and nothing that the end of its engine would lose. */
bool space_is_idle(const struct space *space);

/* These two do nothing if there is no engine. The first lets it finish its work. */
void space_stop_engine(struct space *space);
void space_kill_engine(struct space *space, const char *reason);
/* Takes in what the engine has said. */
void space_read_notes(struct space *space);

/* recovery.c */
/* Settles what became of the engine's clients and names, and when the next one may start. */
void space_engine_ended(struct space *space, int wait_status);
void space_start_failed(struct space *space, const char *reason);
