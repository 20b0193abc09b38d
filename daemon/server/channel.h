/* What passes between the supervisor and an engine: fixed-size notes on a socket, and state in
 * shared memory that the supervisor reads after the engine has died. Requests cross neither. The
 * supervisor believes nothing from an engine about any space but that engine's own. */
#pragma once

#include <stdbool.h>

#include "store/lost_names.h"

enum {
    CHANNEL_FD = 3, /* in an engine */
    MAX_TICKETS = 4096,
};

/* What the supervisor has decided about a client. */
struct admission {
    bool read_only, may_use_kernels, may_stop;
    uint32_t ticket; /* below MAX_TICKETS; clients may share one */
};

enum note_kind {
    /* To an engine, each with a descriptor. */
    NOTE_SHARED_STATE,
    NOTE_CLIENT,
    /* To the supervisor. */
    NOTE_READY,
    NOTE_EMPTY,      /* it has no client and nothing unsaved */
    NOTE_STOP_ASKED, /* by a client that may */
    NOTE_FAILED,     /* it cannot start or go on, and `reason` says why */
};

struct note {
    enum note_kind kind;
    struct admission admission;
    uint64_t n_taken; /* shared_state's, when an engine wrote this */
    char reason[LOST_NAMES_REASON_BYTES];
};

struct shared_state {
    /* How many clients this engine has begun to serve. Later ones can go to the next engine. */
    uint64_t n_taken;
    /* By ticket, the clients that may have been sent part of a frame, and so can be sent no other.
     */
    uint16_t n_torn[MAX_TICKETS];
    struct lost_names lost_names;
};

/* Sends `passed_fd` too, unless it is negative. False, with errno set, if nothing was sent. */
bool channel_send(int channel_fd, const struct note *note, int passed_fd);
/* Never blocks. Gives 1 with a note, 0 if there is none yet, or -1 if there will be no more.
 * `passed_fd` gets the note's descriptor or -1, and may be NULL to accept none. */
int channel_receive(int channel_fd, struct note *note, int *passed_fd);

/* A memfd for a zeroed shared_state, or -1 with errno set. */
int shared_state_create(void);
/* NULL, with errno set, on failure. */
struct shared_state *shared_state_map(int shared_fd);
/* Accepts NULL. */
void shared_state_unmap(struct shared_state *shared);
