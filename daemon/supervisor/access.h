/* Who a client is, as the kernel tells it, and so which space it gets and what it may do there. */
#pragma once

#include <sys/socket.h>

#include "proto/frame.h"
#include "server/channel.h"
#include "supervisor/config.h"

/* Tells one space from every other. */
struct space_id {
    const struct shared_space *shared; /* NULL for a user's own, */
    uid_t owner;                       /* which is this user's */
    char name[sizeof((struct greeting){0}.space)];
};

/* The user and group that the client had when it connected. Fails for one who is not served. */
enum status access_identify(const struct config *config, int fd, struct ucred *peer,
                            struct error *err);
/* The space that `name` means to a user. An empty name is the user's default space. */
enum status access_find_space(const struct config *config, uid_t user, const char *name,
                              struct space_id *id, struct error *err);
enum status access_admit(const struct config *config, int fd, const struct ucred *peer,
                         const struct space_id *id, struct admission *admission, struct error *err);
