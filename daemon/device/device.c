/* Sets of open devices: their names, threads and statistics. On the loop thread. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device/runtime.h"

enum {
    MAX_PINNERS = 2,
    NS_PER_MS = 1000 * 1000,
};

static const char *const KIND_NAMES[] = {
    [DEVICE_GPU] = "gpu",
    [DEVICE_CPU] = "cpu",
    [DEVICE_MOCK] = "mock",
};

void backends_name(struct backend **backends, int count)
{
    int n_of_kind[ARRAY_LEN(KIND_NAMES)] = {0};
    for (int index = 0; index < count; index++) {
        struct device_info *info = &backends[index]->info;
        int number = n_of_kind[info->kind]++;
        if (!*info->name)
            snprintf(info->name, sizeof info->name, "%s%d", KIND_NAMES[info->kind], number);
    }
}

/* Takes the backend, also when it fails. */
static enum status add_device(struct device_set *set, struct backend *backend, uint64_t limit_bytes,
                              struct error *err)
{
    struct device *device = set ? aligned_alloc(alignof(struct device), sizeof *device) : NULL;
    if (!device) {
        backend->ops->close(backend);
        return FAIL_MEMORY(err);
    }
    memset(device, 0, sizeof *device);
    struct device_info *info = &backend->info;
    info->index = set->count;
    info->limit_bytes = limit_bytes ? MIN(limit_bytes, info->memory_bytes) : info->memory_bytes;
    backend->device = device;
    device->set = set;
    device->backend = backend;
    inflight_init(&device->inflight, backend);
    pool_init(&device->pool, backend, &device->inflight);
    set->devices[set->count++] = device;

    int failure = pthread_create(&device->thread, NULL, device_thread, device);
    if (failure)
        return FAIL(err, E_MEMORY, "cannot start a thread for %s: %s", info->name,
                    strerror(failure));
    device->has_thread = true;
    return OK;
}

static void close_device(struct device *device)
{
    device->closing = true;
    doorbell_ring(&device->doorbell);
    if (device->has_thread)
        pthread_join(device->thread, NULL);
    buffers_collect_released(device);
    status_words_free(device);
    pool_fini(&device->pool);
    inflight_fini(&device->inflight);
    device->backend->ops->close(device->backend);
    free(device);
}

enum status device_set_new(const struct device_options *options, struct backend **backends,
                           int count, struct device_set **set, struct error *err)
{
    *set = calloc(1, sizeof **set);
    if (*set) {
        **set = (struct device_set){.wake = options->wake, .wake_context = options->wake_context};
        (*set)->spill_quota.limit_bytes = options->spill_limit_bytes;
        workers_init(&(*set)->pinners, MAX_PINNERS);
    }
    backends_name(backends, count);
    enum status status = OK;
    for (int index = 0; index < count; index++) {
        if (status == OK)
            status = add_device(*set, backends[index], options->memory_limit_bytes, err);
        else
            backends[index]->ops->close(backends[index]);
    }
    if (status != OK) {
        device_set_close(*set);
        *set = NULL;
    }
    return status;
}

void device_set_close(struct device_set *set)
{
    if (!set)
        return;
    workers_fini(&set->pinners);
    for (int index = 0; index < set->count; index++)
        close_device(set->devices[index]);
    free(set);
}

int device_set_count(const struct device_set *set)
{
    return set->count;
}

const struct rejected_devices *device_set_rejected(const struct device_set *set)
{
    return &set->rejected;
}

struct device *device_set_at(const struct device_set *set, int index)
{
    return set->devices[index];
}

enum status device_set_find(const struct device_set *set, const char *name, struct device **device,
                            struct error *err)
{
    for (int index = 0; index < set->count; index++) {
        const struct device_info *info = device_info(set->devices[index]);
        if (strcmp(name, info->name) == 0 || strcmp(name, KIND_NAMES[info->kind]) == 0) {
            *device = set->devices[index];
            return OK;
        }
    }
    struct text names = {0};
    for (int index = 0; index < set->count; index++)
        text_printf(&names, "%s%s", index ? ", " : "", device_info(set->devices[index])->name);
    error_set(err, E_NOT_FOUND, "there is no device '%s'; the daemon has %s", name,
              text_string(&names));
    text_fini(&names);
    return E_NOT_FOUND;
}

int device_set_poll(struct device_set *set)
{
    int count = 0;
    for (int index = 0; index < set->count; index++) {
        struct mailbox_item *item = mailbox_collect(&set->devices[index]->finished);
        for (struct mailbox_item *next; item; item = next, count++) {
            next = item->next;
            job_complete(CONTAINER_OF(item, struct job, item));
        }
    }
    return count;
}

const struct device_info *device_info(const struct device *device)
{
    return &device->backend->info;
}

struct device_stats device_stats(const struct device *device)
{
    return (struct device_stats){
        .bytes_resident = device->pool.resident_bytes,
        .bytes_peak = device->pool.peak_bytes,
        .bytes_pooled = device->pool.idle_bytes,
        .bytes_spilled = device->spilled_bytes,
        .spills = device->n_spills,
        .unspills = device->n_unspills,
        .buffers = device->n_buffers,
        .kernel_launches = device->kernel_launches,
        .kernel_compiles = device->backend->kernel_compiles,
        .kernel_cache_hits = device->backend->kernel_cache_hits,
        .steps_fused = device->n_steps[TIER_FUSED],
        .steps_general = device->n_steps[TIER_GENERAL],
        .builds_waiting = device->backend->builds_waiting,
    };
}

enum status device_warm(struct device *device, struct warm_progress *progress, struct error *err)
{
    *progress = (struct warm_progress){.is_done = true};
    struct backend *backend = device->backend;
    return backend->ops->warm ? backend->ops->warm(backend, progress, err) : OK;
}

const struct error *device_loss(const struct device *device)
{
    return device->inflight.is_lost ? &device->inflight.lost : NULL;
}

uint64_t device_launch_age_ms(struct device *device)
{
    uint64_t launch = device->inflight.launch, time_ns = now_ns();
    if (launch == 0 || launch != device->seen_launch)
        device->seen_since_ns = time_ns;
    device->seen_launch = launch;
    return (time_ns - device->seen_since_ns) / NS_PER_MS;
}

void device_describe(const struct device *device, const struct step *step, struct text *out)
{
    device->backend->ops->describe(device->backend, step, out);
}

void backend_wake(struct backend *backend)
{
    backend->device->n_wakes++;
    doorbell_ring(&backend->device->doorbell);
}
