/* Pinning of host memory. It takes 88 ms for each GiB on an H200, so both it and its undoing run
 * on a worker, and only the clients that use the region wait. */
#include <stdlib.h>

#include "device/runtime.h"

/* A region on one device. */
struct region_pin {
    struct host_region *region;
    struct device *device; /* NULL until that device first uses the region */
    void *pinned;          /* NULL if pinning failed, which only makes transfers slower */
    _Atomic bool is_ready;
    struct work_item work;
};

struct host_region {
    void *base;
    size_t size_bytes;
    void (*release)(void *base, size_t size_bytes);
    _Atomic int refs;
    struct region_pin pins[MAX_DEVICES];
};

struct host_region *host_region_new(void *base, size_t size_bytes,
                                    void (*release)(void *base, size_t size_bytes))
{
    struct host_region *region = calloc(1, sizeof *region);
    if (!region)
        return NULL;
    region->base = base;
    region->size_bytes = size_bytes;
    region->release = release;
    atomic_init(&region->refs, 1);
    return region;
}

struct host_region *host_region_ref(struct host_region *region)
{
    region->refs++;
    return region;
}

static void take_down(struct host_region *region);

static void unpin(struct work_item *work)
{
    struct region_pin *pin = CONTAINER_OF(work, struct region_pin, work);
    pin->device->backend->ops->unpin(pin->device->backend, pin->pinned);
    pin->pinned = NULL;
    take_down(pin->region);
}

/* Unpins on one device after another, then frees the region. */
static void take_down(struct host_region *region)
{
    for (struct region_pin *pin = region->pins; pin < region->pins + MAX_DEVICES; pin++)
        if (pin->pinned) {
            pin->work.run = unpin;
            workers_add(&pin->device->set->pinners, &pin->work);
            return;
        }
    if (region->release)
        region->release(region->base, region->size_bytes);
    free(region);
}

void host_region_free(struct host_region *region)
{
    if (region && --region->refs == 0)
        take_down(region);
}

static void pin_region(struct work_item *work)
{
    struct region_pin *pin = CONTAINER_OF(work, struct region_pin, work);
    struct backend *backend = pin->device->backend;
    pin->pinned = backend->ops->pin(backend, pin->region->base, pin->region->size_bytes);
    pin->is_ready = true;
    backend_wake(backend);
    host_region_free(pin->region);
}

bool host_region_is_ready(struct host_region *region, struct device *device)
{
    if (!device->backend->ops->pin)
        return true;
    struct region_pin *pin = &region->pins[device->backend->info.index];
    if (!pin->device) {
        pin->region = host_region_ref(region);
        pin->device = device;
        pin->work.run = pin_region;
        workers_add(&device->set->pinners, &pin->work);
    }
    return pin->is_ready;
}
