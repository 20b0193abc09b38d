/* What a space has tuned for each device: read when its engine starts, and changed by requests. */
#pragma once

#include "device/tunable.h"

struct server;

struct space_tuning {
    struct tuning_changes tuned;
    struct error inherited_problem, own_problem; /* why a file was ignored */
};

/* Puts the saved values in force. A file that cannot be used is logged and ignored. */
void tuning_restore(struct server *server);
void tuning_fini(struct server *server);
