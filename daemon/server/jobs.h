/* The unfinished calls of all connections, which users know as jobs. Those can be listed, cancelled
 * and given deadlines. */
#pragma once

#include "server/rpc.h"

/* When the call's request has begun. Leaves out a call that cannot be undone or only asks. */
void jobs_add(struct rpc *rpc);
/* When it has finished. */
void jobs_remove(struct rpc *rpc);
