/* Copies between host and device.
 *
 * A driver copies pinned memory by itself, at the link's speed and without waiting; other memory
 * it copies through a buffer of its own, often while the caller waits. So clients' regions are
 * pinned, and small transfers go through a pinned ring. */
#include <stdlib.h>
#include <string.h>

#include "device/opencl/opencl.h"

enum {
    STAGING_BYTES = 1 << 20,
    STAGED_MAX_BYTES = 64 << 10,
    ENTRY_ALIGNMENT = 2 * sizeof(size_t), /* so a gap always has room for a header */
};

/* One transfer's place in the ring. Its data follows the deliveries, which only a read has. */
struct staging_entry {
    size_t span_bytes, n_deliveries;
    struct delivery deliveries[];
};

static char *entry_data(struct staging_entry *entry)
{
    return (char *)(entry->deliveries + entry->n_deliveries);
}

static struct staging_entry *entry_at(const struct staging_ring *staging, uint64_t position)
{
    return (struct staging_entry *)(staging->host + position % STAGING_BYTES);
}

static struct staging_entry *append_entry(struct staging_ring *staging, size_t span_bytes,
                                          int n_deliveries)
{
    struct staging_entry *entry = entry_at(staging, staging->head);
    *entry = (struct staging_entry){span_bytes, (size_t)n_deliveries};
    staging->head += span_bytes;
    return entry;
}

/* NULL if the transfer has to go directly. */
static struct staging_entry *stage(struct staging_ring *staging, size_t size_bytes,
                                   int n_deliveries)
{
    if (size_bytes > STAGED_MAX_BYTES)
        return NULL;
    size_t span = sizeof(struct staging_entry) + (size_t)n_deliveries * sizeof(struct delivery) +
                  (size_t)divide_up((int64_t)size_bytes, ENTRY_ALIGNMENT) * ENTRY_ALIGNMENT;
    size_t until_end = STAGING_BYTES - staging->head % STAGING_BYTES;
    size_t padding = span > until_end ? until_end : 0;
    if (staging->head - staging->tail + padding + span > STAGING_BYTES)
        return NULL;
    if (padding > 0)
        append_entry(staging, padding, 0);
    return append_entry(staging, span, n_deliveries);
}

size_t deliveries_size(const struct delivery *deliveries, int count)
{
    size_t size_bytes = 0;
    for (int i = 0; i < count; i++)
        size_bytes += deliveries[i].size_bytes;
    return size_bytes;
}

char *staging_expect(struct staging_ring *staging, const struct delivery *deliveries, int count)
{
    struct staging_entry *entry = stage(staging, deliveries_size(deliveries, count), count);
    if (!entry)
        return NULL;
    memcpy(entry->deliveries, deliveries, (size_t)count * sizeof *deliveries);
    return entry_data(entry);
}

void staging_retire(struct staging_ring *staging, uint64_t end)
{
    while (staging->tail < end) {
        struct staging_entry *entry = entry_at(staging, staging->tail);
        const char *data = entry_data(entry);
        for (size_t i = 0; i < entry->n_deliveries; i++) {
            memcpy(entry->deliveries[i].to, data, entry->deliveries[i].size_bytes);
            data += entry->deliveries[i].size_bytes;
        }
        staging->tail += entry->span_bytes;
    }
}

/* Mapping is what pins. Invalidating keeps the driver from copying anything into the host memory,
 * which a client may be filling. */
static void *map_whole(struct opencl *cl, cl_mem memory, size_t size_bytes, cl_int *code)
{
    return clEnqueueMapBuffer(cl->pin_queue, memory, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0,
                              size_bytes, 0, NULL, NULL, code);
}

static void unmap_and_release(struct opencl *cl, cl_mem memory, void *host)
{
    if (host) {
        clEnqueueUnmapMemObject(cl->pin_queue, memory, host, 0, NULL, NULL);
        clFinish(cl->pin_queue);
    }
    release_memory(memory);
}

enum status staging_init(struct opencl *cl, struct error *err)
{
    struct staging_ring *staging = &cl->staging;
    cl_int code;
    staging->memory = object_counted(
        clCreateBuffer(cl->context, CL_MEM_ALLOC_HOST_PTR, STAGING_BYTES, NULL, &code));
    if (code == CL_SUCCESS)
        staging->host = map_whole(cl, staging->memory, STAGING_BYTES, &code);
    return opencl_check(cl, code, "pin host memory", err);
}

void staging_fini(struct opencl *cl)
{
    unmap_and_release(cl, cl->staging.memory, cl->staging.host);
}

enum status opencl_write(struct backend *backend, enum queue queue, void *memory,
                         uint64_t offset_bytes, const void *from, size_t size_bytes,
                         struct error *err)
{
    struct opencl *cl = opencl_of(backend);
    small_reads_precede(cl, memory);
    struct staging_entry *entry =
        queue == QUEUE_COMPUTE ? stage(&cl->staging, size_bytes, 0) : NULL;
    if (entry)
        from = memcpy(entry_data(entry), from, size_bytes);
    cl_int code = clEnqueueWriteBuffer(opencl_next_on(cl, queue), memory, CL_FALSE, offset_bytes,
                                       size_bytes, from, 0, NULL, NULL);
    return opencl_check(cl, code, "start an upload", err);
}

/* The event of a batch's last read saves the fence a marker. */
cl_int transfer_read(struct opencl *cl, enum queue queue, cl_mem memory, uint64_t offset_bytes,
                     void *to, size_t size_bytes, bool may_end_batch)
{
    cl_event event = NULL;
    cl_int code = clEnqueueReadBuffer(opencl_next_on(cl, queue), memory, CL_FALSE, offset_bytes,
                                      size_bytes, to, 0, NULL, may_end_batch ? &event : NULL);
    cl->last_events[queue] = object_counted(event);
    return code;
}

cl_int transfer_deliver(struct opencl *cl, enum queue queue, cl_mem memory, uint64_t offset_bytes,
                        struct delivery delivery, bool may_end_batch)
{
    char *staged = queue == QUEUE_COMPUTE ? staging_expect(&cl->staging, &delivery, 1) : NULL;
    return transfer_read(cl, queue, memory, offset_bytes, staged ? staged : delivery.to,
                         delivery.size_bytes, may_end_batch);
}

enum status opencl_read(struct backend *backend, enum queue queue, void *memory,
                        uint64_t offset_bytes, void *to, size_t size_bytes, struct error *err)
{
    struct opencl *cl = opencl_of(backend);
    struct delivery delivery = {to, size_bytes};
    if (queue == QUEUE_COMPUTE && small_reads_hold(cl, memory, offset_bytes, delivery))
        return OK;
    cl_int code = transfer_deliver(cl, queue, memory, offset_bytes, delivery, true);
    return opencl_check(cl, code, "start a download", err);
}

struct pinned {
    cl_mem memory;
    void *host;
};

void *opencl_pin(struct backend *backend, void *base, size_t size_bytes)
{
    struct opencl *cl = opencl_of(backend);
    struct pinned *pinned = calloc(1, sizeof *pinned);
    if (!pinned)
        return NULL;
    pinned->memory =
        object_counted(clCreateBuffer(cl->context, CL_MEM_USE_HOST_PTR, size_bytes, base, NULL));
    if (pinned->memory)
        pinned->host = map_whole(cl, pinned->memory, size_bytes, NULL);
    if (pinned->host)
        return pinned;
    opencl_unpin(backend, pinned);
    return NULL;
}

void opencl_unpin(struct backend *backend, void *pinned)
{
    const struct pinned *range = pinned;
    unmap_and_release(opencl_of(backend), range->memory, range->host);
    free(pinned);
}
