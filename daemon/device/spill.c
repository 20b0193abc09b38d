#include "device/spill.h"

#include <stdlib.h>

#include "base/hash.h"

enum {
    PIECE_BYTES = 32 << 20
};

void spill_protect(struct device *device, const struct job_command *command)
{
    device->n_uses++;
    device->returning_bytes = 0;
    for (int index = 0; index < command->n_operands; index++) {
        struct device_buffer *buffer = command->operands[index].buffer;
        if (buffer->last_use == device->n_uses)
            continue;
        buffer->last_use = device->n_uses;
        if (buffer->spilled && !command->operands[index].is_windowed)
            device->returning_bytes += buffer->buffer.capacity_bytes;
        if (buffer->block) {
            DL_DELETE(device->residents, buffer);
            DL_APPEND(device->residents, buffer);
        }
    }
}

static struct window whole_of(const struct device_buffer *buffer)
{
    return (struct window){0, buffer->buffer.capacity_bytes};
}

/* Between part of a buffer's `spilled` and the start of `block`. Returns when it is done. */
static enum status copy(const struct device_buffer *buffer, struct window part,
                        const struct pool_block *block, enum queue queue, bool to_host,
                        struct error *err)
{
    struct device *device = buffer->buffer.device;
    struct backend *backend = device->backend;
    uint64_t total_bytes = part.size_bytes;
    enum status status = OK;
    inflight_drain(&device->inflight);
    for (uint64_t at = 0; at < total_bytes && status == OK; at += PIECE_BYTES) {
        size_t size_bytes = MIN(total_bytes - at, PIECE_BYTES);
        char *host = buffer->spilled + part.start_bytes + at;
        status =
            to_host ? backend->ops->read(backend, queue, block->memory, at, host, size_bytes, err)
                    : backend->ops->write(backend, queue, block->memory, at, host, size_bytes, err);
    }
    inflight_add(&device->inflight, queue, COST_MIN_NS);
    inflight_drain(&device->inflight);
    if (status == E_DEVICE_LOST)
        inflight_lose(&device->inflight, err);
    TRY(status);
    return error_copy(err, &device->inflight.lost);
}

void spill_drop_copy(struct device_buffer *buffer)
{
    if (!buffer->spilled)
        return;
    struct device *device = buffer->buffer.device;
    free(buffer->spilled);
    buffer->spilled = NULL;
    quota_refund(&device->set->spill_quota, buffer->buffer.capacity_bytes);
    device->spilled_bytes -= buffer->buffer.capacity_bytes;
}

enum status spill_give_block(struct device_buffer *buffer, struct pool_block *block,
                             enum queue queue, struct error *err)
{
    struct device *device = buffer->buffer.device;
    if (buffer->spilled) {
        if (copy(buffer, whole_of(buffer), block, queue, false, err) != OK) {
            pool_refund(&device->pool, block);
            pool_return(&device->pool, block);
            return err->status;
        }
        spill_drop_copy(buffer);
        device->returning_bytes -= buffer->buffer.capacity_bytes;
        device->n_unspills++;
    }
    buffer->block = block;
    DL_APPEND(device->residents, buffer);
    return OK;
}

enum status spill_fill_window(const struct device_buffer *buffer, struct window window,
                              const struct pool_block *block, enum queue queue, struct error *err)
{
    return copy(buffer, window, block, queue, false, err);
}

void spill_return_block(struct device_buffer *buffer)
{
    struct device *device = buffer->buffer.device;
    DL_DELETE(device->residents, buffer);
    pool_return(&device->pool, buffer->block);
    buffer->block = NULL;
}

/* What is about to come back makes its own room on the host, so a full host can still swap. */
static bool move_to_host(struct device_buffer *buffer)
{
    struct device *device = buffer->buffer.device;
    uint64_t size_bytes = buffer->buffer.capacity_bytes;
    if (!quota_take(&device->set->spill_quota, size_bytes, device->returning_bytes))
        return false;
    buffer->spilled = malloc(size_bytes);
    if (!buffer->spilled) {
        quota_refund(&device->set->spill_quota, size_bytes);
        return false;
    }
    device->spilled_bytes += size_bytes;
    struct error err = {0};
    bool moved = copy(buffer, whole_of(buffer), buffer->block, QUEUE_COPY, true, &err) == OK;
    error_clear(&err);
    if (!moved) {
        spill_drop_copy(buffer);
        return false;
    }
    pool_refund(&device->pool, buffer->block);
    spill_return_block(buffer);
    device->n_spills++;
    return true;
}

bool spill_buffer(struct device_buffer *buffer)
{
    buffer->buffer.device->returning_bytes = 0;
    return move_to_host(buffer);
}

static uint64_t room_on_host(const struct device *device)
{
    const struct quota *quota = &device->set->spill_quota;
    uint64_t most = quota->limit_bytes + device->returning_bytes, used = quota->used_bytes;
    return most - MIN(used, most);
}

static bool can_leave(const struct device_buffer *buffer, uint64_t room_bytes)
{
    uint64_t size_bytes = buffer->buffer.capacity_bytes;
    return buffer->last_use != buffer->buffer.device->n_uses && size_bytes > 0 &&
           size_bytes <= room_bytes;
}

static bool could_free(const struct device *device, uint64_t size_bytes, uint64_t room_bytes)
{
    uint64_t found_bytes = 0;
    for (const struct device_buffer *buffer = device->residents; buffer && found_bytes < size_bytes;
         buffer = buffer->next)
        if (can_leave(buffer, room_bytes - found_bytes))
            found_bytes += buffer->buffer.capacity_bytes;
    return found_bytes >= size_bytes;
}

bool spill_make_room(struct device *device, uint64_t size_bytes)
{
    if (!could_free(device, size_bytes, room_on_host(device)))
        return false;
    uint64_t freed_bytes = 0;
    for (struct device_buffer *buffer = device->residents, *next;
         buffer && freed_bytes < size_bytes; buffer = next) {
        next = buffer->next;
        if (!can_leave(buffer, room_on_host(device)))
            continue;
        uint64_t its_bytes = buffer->buffer.capacity_bytes;
        if (!buffer_hold_if_alive(buffer)) { /* its release is on the way */
            freed_bytes += its_bytes;
            continue;
        }
        bool moved = move_to_host(buffer);
        buffer_drop(buffer);
        if (!moved)
            return false;
        freed_bytes += its_bytes;
    }
    return freed_bytes >= size_bytes;
}

bool spill_is_full(const struct device *device, uint64_t size_bytes)
{
    return could_free(device, size_bytes, UINT64_MAX) &&
           !could_free(device, size_bytes, room_on_host(device));
}
