/* Starts an engine. It is this program again, executed afresh: it inherits no other space's memory
 * or descriptors, and is of this version even after an upgrade has replaced the file. */
#pragma once

#include "supervisor/access.h"

enum {
    SPACE_LABEL_BYTES = 96
};

/* "users/UID/NAME" or "shared/NAME": what logs call a space, and where its folders are. */
void space_label(const struct space_id *id, char label[SPACE_LABEL_BYTES]);

/* The engine finds the shared state as the first note on its channel, whose other end is
 * `channel_fd`. */
enum status spawn_engine(const struct config *config, const struct space_id *id, int shared_fd,
                         pid_t *pid, int *channel_fd, struct error *err);
