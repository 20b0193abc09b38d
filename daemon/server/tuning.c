#include "server/tuning.h"

#include <string.h>

#include "base/log.h"
#include "server/handlers.h"
#include "store/disk/tuned_file.h"

static struct space_tuning *tuning_for(struct server *server, const struct device *device)
{
    return &server->tunings[device_info(device)->index];
}

static void restore_from(const char *state_dir, struct device *device, enum tuning_source source,
                         struct tuning_changes *changes, struct error *problem)
{
    if (!state_dir)
        return;
    if (tuned_file_read(state_dir, device, changes, problem) == OK)
        device_tune(device, source, changes);
    else
        log_warning("ignoring the tuned values in %s", error_message(problem));
}

void tuning_restore(struct server *server)
{
    for (int i = 0; i < device_set_count(server->devices); i++) {
        struct device *device = device_set_at(server->devices, i);
        struct space_tuning *tuning = tuning_for(server, device);
        if (device_tunables(device).count == 0)
            continue;
        restore_from(server->options->top_state_dir, device, TUNING_INHERITED,
                     &(struct tuning_changes){0}, &tuning->inherited_problem);
        restore_from(server->options->state_dir, device, TUNING_TUNED, &tuning->tuned,
                     &tuning->own_problem);
    }
}

void tuning_fini(struct server *server)
{
    for (int i = 0; i < MAX_DEVICES; i++) {
        error_clear(&server->tunings[i].inherited_problem);
        error_clear(&server->tunings[i].own_problem);
    }
}

static enum status describe_tuning(struct rpc *rpc, const struct device *device)
{
    static const char *const sources[] = {
        [TUNING_DEFAULT] = "default", [TUNING_VENDOR] = "vendor",
        [TUNING_MODEL] = "model",     [TUNING_INHERITED] = "inherited",
        [TUNING_TUNED] = "tuned",     [TUNING_ENVIRONMENT] = "environment",
        [TUNING_LIMIT] = "limit"};
    struct tunables tunables = device_tunables(device);
    Gpuc__Tuning **replies = rpc_messages(rpc, 1, &gpuc__tuning__descriptor);
    Gpuc__Setting **out = rpc_messages(rpc, (size_t)tunables.count, &gpuc__setting__descriptor);
    TRY(rpc->err->status);
    for (int number = 0; number < tunables.count; number++) {
        const struct tunable *tunable = &tunables.items[number];
        struct tunable_state state = device_tunable_state(device, number);
        out[number]->name = (char *)tunable->name;
        out[number]->value = state.value;
        out[number]->source = (char *)sources[state.source];
        out[number]->lowest = tunable->lowest;
        out[number]->highest = tunable->highest;
        out[number]->powers_of_two = !tunable->takes_any_integer;
    }
    const struct space_tuning *tuning = tuning_for(rpc->conn->server, device);
    const struct error *problem =
        tuning->own_problem.status ? &tuning->own_problem : &tuning->inherited_problem;
    Gpuc__Tuning *reply = rpc->reply.tuning = replies[0];
    reply->device = (char *)device_info(device)->name;
    reply->n_settings = (size_t)tunables.count;
    reply->settings = out;
    reply->problem = rpc_copy(rpc, problem->status ? error_message(problem) : "");
    return rpc->err->status;
}

enum status handle_get_tuning(struct rpc *rpc, const Gpuc__GetTuning *message)
{
    struct device *device;
    TRY(rpc_device(rpc, message->device, &device));
    return describe_tuning(rpc, device);
}

/* Not every mix of values has been tested, and on a CPU device a faulty kernel is native code in
 * the engine. So choosing them takes the same trust as writing a kernel. */
static enum status check_may_tune(struct rpc *rpc, const struct device *device)
{
    TRY(request_check_writable(rpc->request));
    if (!rpc->conn->admission.may_use_kernels)
        return FAIL(rpc->err, E_PERMISSION,
                    "only root, the daemon's own user and its kernel-group may change tuning");
    if (device_tunables(device).count == 0)
        return FAIL(rpc->err, E_UNSUPPORTED, "%s has no tuning values", device_info(device)->name);
    return OK;
}

struct retune {
    const char *state_dir;
    const struct device *device;
    struct tuning_changes changes;
};

static enum status write_file(void *context, struct error *err)
{
    const struct retune *retune = context;
    return tuned_file_write(retune->state_dir, retune->device, &retune->changes, err);
}

static enum status save(struct rpc *rpc, struct retune *retune)
{
    if (!retune->state_dir)
        return FAIL(rpc->err, E_UNSUPPORTED, "the daemon has no state folder; give it --state-dir");
    return disk_run(&rpc->conn->server->engine.save_dir.disk, write_file, retune, rpc->err);
}

/* Devices of one model share a file, and so their values. */
static void put_in_force(struct server *server, const struct retune *retune, bool is_saved)
{
    for (int i = 0; i < device_set_count(server->devices); i++) {
        struct device *device = device_set_at(server->devices, i);
        if (strcmp(device_info(device)->model, device_info(retune->device)->model) != 0)
            continue;
        tuning_for(server, device)->tuned = retune->changes;
        device_tune(device, TUNING_TUNED, &retune->changes);
        if (is_saved)
            error_clear(&tuning_for(server, device)->own_problem);
    }
}

enum status handle_set_tuning(struct rpc *rpc, const Gpuc__SetTuning *message)
{
    struct server *server = rpc->conn->server;
    struct device *device;
    TRY(rpc_device(rpc, message->device, &device));
    TRY(check_may_tune(rpc, device));
    TRY(request_wait(rpc->request, 0));
    struct retune retune = {server->options->state_dir, device};
    if (!message->reset)
        retune.changes = tuning_for(server, device)->tuned;
    for (size_t i = 0; i < message->n_changes; i++) {
        const char *name;
        TRY(rpc_text(rpc, message->changes[i]->name, "a tuning value's name", &name));
        TRY(tunables_change(device_tunables(device), name, message->changes[i]->value,
                            &retune.changes, rpc->err));
    }
    if (message->save)
        TRY(save(rpc, &retune));
    put_in_force(server, &retune, message->save);
    server_warm_soon(server);
    return OK;
}
