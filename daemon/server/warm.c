/* Has the general programs built: at a client's request, or unasked soon after the engine starts or
 * its tuning changes. */
#include "base/log.h"
#include "server/handlers.h"

enum {
    /* The client that made the engine start has its first answer by then, or waits for builds that
     * go first. */
    WARM_DELAY_MS = 500
};

static enum status add_progress(struct device *device, struct warm_progress *sum, struct error *err)
{
    struct warm_progress progress;
    TRY(device_warm(device, &progress, err));
    sum->n_built += progress.n_built;
    sum->n_programs += progress.n_programs;
    sum->is_done &= progress.is_done;
    return OK;
}

/* Beside a GPU, the CPU device is seldom used. */
static enum status warm_default_kind(const struct device_set *devices, struct warm_progress *sum,
                                     struct error *err)
{
    enum device_kind kind = device_info(device_set_at(devices, 0))->kind;
    for (int i = 0; i < device_set_count(devices); i++)
        if (device_info(device_set_at(devices, i))->kind == kind)
            TRY(add_progress(device_set_at(devices, i), sum, err));
    return OK;
}

static void on_warm_timer(uv_timer_t *timer)
{
    const struct server *server = CONTAINER_OF(timer, struct server, warm_timer);
    struct error err = {0};
    if (warm_default_kind(server->devices, &(struct warm_progress){0}, &err) != OK)
        log_warning("cannot build the general kernels: %s", error_message(&err));
    error_clear(&err);
}

void server_warm_soon(struct server *server)
{
    if (!server->options->warms || server->options->devices.compile_mode == COMPILE_WAIT)
        return;
    uv_update_time(&server->loop);
    uv_timer_start(&server->warm_timer, on_warm_timer, WARM_DELAY_MS, 0);
}

enum status handle_warm(struct rpc *rpc, const Gpuc__Warm *message)
{
    struct warm_progress sum = {.is_done = true};
    struct device *device;
    TRY(rpc_device(rpc, message->device, &device));
    TRY(message->device.len > 0 ? add_progress(device, &sum, rpc->err)
                                : warm_default_kind(rpc->conn->server->devices, &sum, rpc->err));
    Gpuc__WarmProgress **out = rpc_messages(rpc, 1, &gpuc__warm_progress__descriptor);
    if (!out)
        return rpc->err->status;
    rpc->reply.warm_progress = *out;
    (*out)->n_built = (uint64_t)sum.n_built;
    (*out)->n_programs = (uint64_t)sum.n_programs;
    (*out)->is_done = sum.is_done;
    return OK;
}
