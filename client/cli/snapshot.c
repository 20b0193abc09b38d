#include "cli/snapshot.h"

#include <stdlib.h>

#include "cli/clock.h"

gpuc_status snapshot_take(struct snapshot *snapshot, struct cli *cli, struct failure *err)
{
    const char *space = cli->options->space ? cli->options->space : getenv("GPUC_SPACE");
    snapshot->space = space && *space ? space : "default";
    TRY(cli_connect(cli, err));
    TRY(gpuc_counter_list(cli->conn, &snapshot->counters, &snapshot->n_counters, &err->library));
    snapshot->time_s = clock_seconds();
    return gpuc_device_list(cli->conn, &snapshot->devices, &snapshot->n_devices, &err->library);
}

void snapshot_fini(struct snapshot *snapshot)
{
    gpuc_list_free(snapshot->counters);
    gpuc_list_free(snapshot->devices);
    *snapshot = (struct snapshot){0};
}

uint64_t snapshot_counter(const struct snapshot *snapshot, const char *name)
{
    for (size_t i = 0; i < snapshot->n_counters; i++)
        if (strcmp(snapshot->counters[i].name, name) == 0)
            return snapshot->counters[i].value;
    return 0;
}
