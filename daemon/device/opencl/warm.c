/* Builds the general programs before any step needs them. Their list is what a rehearsal of all the
 * general launchers asks for. That is repeated after each build, since a program that fails may be
 * replaced by another. */
#include "device/opencl/general/general.h"
#include "device/opencl/opencl.h"

enum {
    /* Writing the sources of all would keep the device's thread from its clients. */
    LISTING_SLICE_NS = 500 * 1000
};

void warming_init(struct opencl *cl)
{
    cl->warming.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

void warming_forget(struct opencl *cl)
{
    struct warming *warming = &cl->warming;
    pthread_mutex_lock(&warming->lock);
    warming->progress = (struct warm_progress){0};
    warming->is_stale = true;
    error_clear(&warming->failure);
    pthread_mutex_unlock(&warming->lock);
}

enum status opencl_warm(struct backend *backend, struct warm_progress *progress, struct error *err)
{
    struct warming *warming = &opencl_of(backend)->warming;
    pthread_mutex_lock(&warming->lock);
    *progress = warming->progress;
    enum status status = error_copy(err, &warming->failure);
    error_clear(&warming->failure);
    bool begins = status == OK && !progress->is_done && !backend->needs_tending;
    backend->needs_tending |= begins;
    pthread_mutex_unlock(&warming->lock);
    if (begins)
        backend_wake(backend);
    return status;
}

/* Whether the tuning has changed since this was last asked. */
static bool take_staleness(struct warming *warming)
{
    pthread_mutex_lock(&warming->lock);
    bool is_stale = warming->is_stale;
    warming->is_stale = false;
    pthread_mutex_unlock(&warming->lock);
    return is_stale;
}

static struct warm_progress count_programs(const struct opencl *cl)
{
    struct warm_progress progress = {0};
    for (struct compiled_program *program = cl->programs.by_source; program;
         program = program->hh.next) {
        progress.n_programs += program->is_general;
        progress.n_built += program->is_general && build_is_complete(program);
    }
    return progress;
}

static void publish(struct opencl *cl, const struct error *failure)
{
    struct warming *warming = &cl->warming;
    struct warm_progress progress = count_programs(cl);
    progress.is_done = failure->status == OK && progress.n_built == progress.n_programs;
    pthread_mutex_lock(&warming->lock);
    if (warming->is_stale) {
        backend_wake(&cl->backend);
    } else {
        warming->progress = progress;
        error_copy(&warming->failure, failure);
        cl->backend.needs_tending = !progress.is_done && failure->status == OK;
    }
    pthread_mutex_unlock(&warming->lock);
}

static enum status request_programs(struct launch *launch)
{
    TRY(checks_request_program(launch));
    TRY(general_request_programs(launch));
    return small_reads_request_program(launch);
}

void opencl_tend(struct backend *backend)
{
    struct opencl *cl = opencl_of(backend);
    if (take_staleness(&cl->warming))
        for (struct compiled_program *each = cl->programs.by_source; each; each = each->hh.next)
            each->is_general = false;
    struct rehearsal rehearsal = {NEED_WARM, .deadline_ns = now_ns() + LISTING_SLICE_NS};
    struct error failure = {0};
    launch_rehearse_alone(cl, request_programs, &rehearsal, &failure);
    if (rehearsal.was_cut_short)
        backend_wake(backend);
    else
        publish(cl, &failure);
    error_clear(&failure);
}
