/* Requests about the daemon: its devices, functions and counters. */
#include <stdlib.h>
#include <unistd.h>

#include "server/describe.h"
#include "server/handlers.h"
#include "store/host_account.h"

enum {
    NS_PER_SECOND = 1000 * 1000 * 1000
};

/* A device takes memory back on its own thread, so an empty job lets it catch up with what this
 * client has released. A client that only watches is spared the wait behind others' kernels. */
static enum status settle(struct rpc *rpc)
{
    const struct device_set *devices = rpc->conn->server->devices;
    TRY(request_wait(rpc->request, 0));
    if (!rpc->conn->used_devices)
        return OK;
    for (int i = 0; i < device_set_count(devices); i++)
        request_fill_job(rpc->request, device_set_at(devices, i));
    return request_wait(rpc->request, 0);
}

static uint64_t lacks_of(const struct device_info *info)
{
    return (info->lacks_f64 ? GPUC__DEVICE__LACK__F64 : 0) |
           (info->lacks_int64_atomics ? GPUC__DEVICE__LACK__INT64_ATOMICS : 0) |
           (info->lacks_subnormals ? GPUC__DEVICE__LACK__SUBNORMALS : 0) |
           (info->lacks_correct_rounding ? GPUC__DEVICE__LACK__CORRECT_ROUNDING : 0);
}

static void list_rejected(struct rpc *rpc, const struct rejected_devices *rejected)
{
    if (rejected->count == 0)
        return;
    Gpuc__RejectedDevice **out =
        rpc_messages(rpc, (size_t)rejected->count, &gpuc__rejected_device__descriptor);
    for (int i = 0; out && i < rejected->count; i++) {
        out[i]->model = (char *)rejected->items[i].model;
        out[i]->driver = (char *)rejected->items[i].driver;
        out[i]->reason = (char *)rejected->items[i].reason;
    }
    rpc->reply.rejected_devices = out;
    rpc->reply.n_rejected_devices = out ? (size_t)rejected->count : 0;
}

enum status handle_list_devices(struct rpc *rpc)
{
    static const char *const kinds[] = {
        [DEVICE_GPU] = "gpu", [DEVICE_CPU] = "cpu", [DEVICE_MOCK] = "mock"};
    TRY(settle(rpc));
    const struct device_set *devices = rpc->conn->server->devices;
    rpc->reply.n_devices = (size_t)device_set_count(devices);
    rpc->reply.devices = rpc_messages(rpc, rpc->reply.n_devices, &gpuc__device__descriptor);
    for (int i = 0; rpc->reply.devices && i < device_set_count(devices); i++) {
        const struct device *device = device_set_at(devices, i);
        const struct device_info *info = device_info(device);
        Gpuc__Device *out = rpc->reply.devices[i];
        out->name = (char *)info->name;
        out->kind = (char *)kinds[info->kind];
        out->model = (char *)info->model;
        out->driver = (char *)info->driver;
        out->memory_bytes = info->memory_bytes;
        out->limit_bytes = info->limit_bytes;
        out->resident_bytes = device_stats(device).bytes_resident;
        out->compute_units = (uint64_t)info->compute_units;
        out->lacks = lacks_of(info);
    }
    list_rejected(rpc, device_set_rejected(devices));
    return rpc->err->status;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(Gpuc__Value *const *)a)->name, (*(Gpuc__Value *const *)b)->name);
}

enum status handle_list_functions(struct rpc *rpc)
{
    const struct engine *engine = &rpc->conn->server->engine;
    size_t count = 0;
    for (struct built_in at = {0}; engine_next_built_in(engine, &at);)
        count++;
    TRY(describe_begin(rpc, count));
    Gpuc__Value **out = rpc->reply.values;
    for (struct built_in at = {0}; engine_next_built_in(engine, &at);)
        TRY(describe_built_in(rpc, &at, *out++));
    qsort(rpc->reply.values, count, sizeof(Gpuc__Value *), compare_names);
    return OK;
}

static struct device_stats sum_stats(const struct device_set *devices)
{
    struct device_stats sum = {0};
    for (int i = 0; i < device_set_count(devices); i++) {
        struct device_stats stats = device_stats(device_set_at(devices, i));
        sum.bytes_resident += stats.bytes_resident;
        sum.bytes_peak += stats.bytes_peak;
        sum.bytes_pooled += stats.bytes_pooled;
        sum.bytes_spilled += stats.bytes_spilled;
        sum.spills += stats.spills;
        sum.unspills += stats.unspills;
        sum.buffers += stats.buffers;
        sum.kernel_launches += stats.kernel_launches;
        sum.kernel_compiles += stats.kernel_compiles;
        sum.kernel_cache_hits += stats.kernel_cache_hits;
        sum.steps_fused += stats.steps_fused;
        sum.steps_general += stats.steps_general;
        sum.builds_waiting += stats.builds_waiting;
    }
    return sum;
}

static uint64_t count_handles(const struct server *server)
{
    uint64_t count = 0;
    for (const struct connection *conn = server->connections; conn; conn = conn->next)
        count += handles_count(&conn->session.handles);
    return count;
}

enum status handle_list_counters(struct rpc *rpc)
{
    TRY(settle(rpc));
    const struct server *server = rpc->conn->server;
    const struct engine_stats *engine = &server->engine.stats;
    const struct device_stats devices = sum_stats(server->devices);
    const struct {
        const char *name;
        uint64_t value;
    } counters[] = {
        {"bytes_uploaded", server->bytes_uploaded},
        {"bytes_downloaded", server->bytes_downloaded},
        {"bytes_moved", engine->bytes_moved},
        {"bytes_resident", devices.bytes_resident},
        {"bytes_peak", devices.bytes_peak},
        {"bytes_pooled", devices.bytes_pooled},
        {"bytes_spilled", devices.bytes_spilled},
        {"bytes_host", host_account_used_bytes()},
        {"bytes_saved", server->engine.save_dir.used_bytes},
        {"spills", devices.spills},
        {"unspills", devices.unspills},
        {"buffers", devices.buffers},
        {"kernel_launches", devices.kernel_launches},
        {"kernel_compiles", devices.kernel_compiles},
        {"kernel_cache_hits", devices.kernel_cache_hits},
        {"plans_made", engine->plans_made},
        {"plan_cache_hits", engine->plan_cache_hits},
        {"requests", engine->requests},
        {"requests_failed", engine->requests_failed},
        {"names", (uint64_t)server->engine.names.count},
        {"handles", count_handles(server)},
        {"connections", (uint64_t)server->n_connections},
        {"uptime_seconds", (now_ns() - server->start_ns) / NS_PER_SECOND},
        {"engines_lost", server->shared ? server->shared->lost_names.n_losses : 0},
        {"engine_pid", (uint64_t)getpid()},
        {"pid", (uint64_t)(server->shared ? getppid() : getpid())},
        {"traces", engine->traces},
        {"replays", engine->replays},
        {"iterations_replayed", engine->iterations_replayed},
        {"batches", engine->batches},
        {"calls_batched", engine->calls_batched},
        {"bytes_recorded", recording_cache_size_bytes(&server->engine.recordings)},
        {"steps_fused", devices.steps_fused},
        {"steps_general", devices.steps_general},
        {"builds_waiting", devices.builds_waiting},
    };
    rpc->reply.n_counters = ARRAY_LEN(counters);
    rpc->reply.counters = rpc_messages(rpc, ARRAY_LEN(counters), &gpuc__counter__descriptor);
    for (size_t i = 0; rpc->reply.counters && i < ARRAY_LEN(counters); i++) {
        rpc->reply.counters[i]->name = (char *)counters[i].name;
        rpc->reply.counters[i]->value = counters[i].value;
    }
    return rpc->err->status;
}
