/* The life of a buffer. Whichever thread lets go of it last settles the account at once, so the
 * statistics never lag a release; the memory itself always goes back on the device's thread. */
#include <stdlib.h>

#include "base/alloc.h"
#include "device/spill.h"

static uint64_t last_id;

uint64_t buffer_last_id(void)
{
    return last_id;
}

static struct device_buffer *device_buffer_of(struct buffer *buffer)
{
    return CONTAINER_OF(buffer, struct device_buffer, buffer);
}

struct buffer *buffer_new(struct device *device, uint64_t capacity_bytes)
{
    struct device_buffer *buffer = calloc_small(sizeof *buffer);
    if (!buffer)
        return NULL;
    buffer->buffer = (struct buffer){
        .id = ++last_id,
        .device = device,
        .capacity_bytes = capacity_bytes,
        .used_bytes = capacity_bytes,
        .refs = 1,
    };
    atomic_init(&buffer->holds, 1);
    device->n_buffers++;
    return &buffer->buffer;
}

struct buffer *buffer_ref(struct buffer *buffer)
{
    buffer->refs++;
    return buffer;
}

struct device_buffer *buffer_hold(struct buffer *buffer)
{
    device_buffer_of(buffer)->holds++;
    return device_buffer_of(buffer);
}

bool buffer_hold_if_alive(struct device_buffer *buffer)
{
    int holds = buffer->holds;
    while (holds > 0 && !atomic_compare_exchange_weak(&buffer->holds, &holds, holds + 1))
        continue;
    return holds > 0;
}

/* Gives true if that was the last hold. */
static bool let_go(struct device_buffer *buffer)
{
    if (--buffer->holds > 0)
        return false;
    struct device *device = buffer->buffer.device;
    device->n_buffers--;
    if (buffer->block)
        pool_refund(&device->pool, buffer->block);
    return true;
}

static void destroy(struct device_buffer *buffer)
{
    if (buffer->block)
        spill_return_block(buffer);
    spill_drop_copy(buffer);
    error_clear(&buffer->failure);
    free(buffer);
}

void buffer_unref(struct buffer *buffer)
{
    if (!buffer || --buffer->refs > 0)
        return;
    struct device *device = buffer->device;
    struct device_buffer *released = device_buffer_of(buffer);
    if (!let_go(released))
        return;
    if (!released->block)
        destroy(released);
    else if (mailbox_post(&device->released, &released->item))
        doorbell_ring(&device->doorbell);
}

void buffer_drop(struct device_buffer *buffer)
{
    if (let_go(buffer))
        destroy(buffer);
}

void buffers_collect_released(struct device *device)
{
    for (struct mailbox_item *item = mailbox_collect(&device->released), *next; item; item = next) {
        next = item->next;
        destroy(CONTAINER_OF(item, struct device_buffer, item));
    }
}
