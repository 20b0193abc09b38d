/* A client, as the supervisor knows it. Its greeting is looked at and left in the socket for an
 * engine. The supervisor keeps the socket after handing it over, for two things only: to count it
 * against its user until it ends, and to say why if its engine dies. */
#pragma once

#include "supervisor/access.h"
#include "supervisor/supervisor.h"

struct client {
    struct supervisor *supervisor;
    struct client **list; /* that it is in: the arrivals, or one of its space's */
    struct client *prev, *next;
    int fd;
    struct ucred peer;
    struct user *user;
    struct admission admission;
    uint64_t number; /* among those handed to its engine, from 0 */

    uv_poll_t poll;
    uv_timer_t greeting_timer;
    int n_handles; /* of those two, how many are open */
    int n_peeks;
};

/* Takes an accepted socket, and either queues it at its space or refuses it. */
void client_arrive(struct supervisor *supervisor, int fd);
void client_move(struct client *client, struct client **list);
/* Tells it why its connection ends, and frees it. */
void client_dismiss(struct client *client, enum status status, const char *message);
void client_free(struct client *client);
