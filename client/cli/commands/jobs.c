/* jobs and cancel: the commands about unfinished requests. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <pwd.h>
#include <stdlib.h>

#include "cli/commands/commands.h"
#include "cli/output/grid.h"
#include "cli/output/json.h"

struct user_name {
    char text[64];
};

/* The number, for a user with no name. */
static struct user_name user_name(uint32_t uid)
{
    struct user_name name;
    const struct passwd *user = getpwuid(uid);
    if (user)
        snprintf(name.text, sizeof(name.text), "%s", user->pw_name);
    else
        snprintf(name.text, sizeof(name.text), "%" PRIu32, uid);
    return name;
}

static gpuc_status print_jobs_json(const gpuc_request_info *jobs, size_t n_jobs)
{
    json_open(NULL, '[');
    for (const gpuc_request_info *job = jobs; job < jobs + n_jobs; job++) {
        json_open(NULL, '{');
        json_unsigned("id", job->id);
        json_string("owner", user_name(job->uid).text);
        json_unsigned("uid", job->uid);
        json_unsigned("pid", job->pid);
        json_unsigned("age_ns", job->age_ns);
        json_string("waits_for", job->waits_for);
        json_string("name", job->name);
        json_unsigned("blocker", job->blocker);
        json_string("kind", job->kind);
        json_string("text", job->text);
        json_close('}');
    }
    json_close(']');
    return GPUC_OK;
}

static gpuc_status print_jobs(const struct cli *cli, const gpuc_request_info *jobs, size_t n_jobs,
                              struct failure *err)
{
    struct grid grid = {.aligned = cli->to_terminal};
    grid_add_header(&grid, ">id owner >pid >age waits_for name >blocker kind text");
    for (const gpuc_request_info *job = jobs; job < jobs + n_jobs; job++) {
        grid_addf(&grid, ALIGN_RIGHT, "%" PRIu64, job->id);
        grid_addf(&grid, ALIGN_LEFT, "%s", user_name(job->uid).text);
        grid_addf(&grid, ALIGN_RIGHT, "%" PRIu32, job->pid);
        grid_addf(&grid, ALIGN_RIGHT, "%.3f%s", (double)job->age_ns / 1e9,
                  grid.aligned ? " s" : "");
        grid_add(&grid, ALIGN_LEFT, span_of(job->waits_for));
        grid_add(&grid, ALIGN_LEFT, span_of(job->name));
        grid_addf(&grid, ALIGN_RIGHT, "%.0" PRIu64, job->blocker); /* nothing for 0 */
        grid_add(&grid, ALIGN_LEFT, span_of(job->kind));
        grid_add(&grid, ALIGN_LEFT, span_of(job->text));
    }
    return grid_finish(&grid, stdout, err);
}

gpuc_status command_jobs(struct cli *cli, struct failure *err)
{
    gpuc_request_info *jobs;
    size_t n_jobs;
    TRY(cli_connect(cli, err));
    TRY(gpuc_request_list(cli->conn, &jobs, &n_jobs, &err->library));
    gpuc_status status =
        cli->options->json ? print_jobs_json(jobs, n_jobs) : print_jobs(cli, jobs, n_jobs, err);
    gpuc_list_free(jobs);
    return status;
}

gpuc_status command_cancel(struct cli *cli, struct failure *err)
{
    const char *text = cli->options->operands.items[0];
    char *end;
    errno = 0;
    uint64_t id = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || errno)
        return FAIL_USAGE(err, "cancel takes an id that 'gpucli jobs' lists, not '%s'", text);
    TRY(cli_connect_existing(cli, err));
    TRY(gpuc_request_cancel(cli->conn, id, &err->library));
    if (cli->options->json) {
        json_open(NULL, '{');
        json_unsigned("cancelled", id);
        json_close('}');
    }
    return GPUC_OK;
}
