/* warm: waits while the daemon builds its general kernels. */
#include <inttypes.h>
#include <poll.h>

#include "cli/commands/commands.h"
#include "cli/output/json.h"
#include "cli/output/progress.h"

enum {
    ASK_INTERVAL_MS = 50
};

static gpuc_status wait_until_warm(struct cli *cli, gpuc_warm_progress *progress,
                                   struct failure *err)
{
    for (;;) {
        TRY(gpuc_warm(cli->conn, cli->options->device, progress, &err->library));
        if (progress->is_done)
            return GPUC_OK;
        if (!progress_update(progress->n_built, progress->n_programs))
            return FAIL(err, GPUC_E_CANCELLED, "interrupted; the daemon goes on building");
        poll(NULL, 0, ASK_INTERVAL_MS);
    }
}

gpuc_status command_warm(struct cli *cli, struct failure *err)
{
    TRY(cli_connect(cli, err));
    gpuc_warm_progress progress;
    progress_start("building kernels");
    gpuc_status status = wait_until_warm(cli, &progress, err);
    progress_clear();
    TRY(status);
    if (cli->options->json) {
        json_open(NULL, '{');
        json_unsigned("programs", progress.n_programs);
        json_close('}');
    } else if (cli->to_terminal) {
        printf("%" PRIu64 " general programs are ready\n", progress.n_programs);
    }
    return GPUC_OK;
}
