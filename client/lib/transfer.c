#include "transfer.h"

#include <sys/param.h>

#include "copier.h"
#include "region.h"

enum {
    SMALLEST_SLOT_BYTES = 128 << 10,
    LARGEST_SLOT_BYTES = 8 << 20,
    /* New shared memory is slow to touch and to pin, so a ring should go round a few times. */
    RING_CYCLES = 4,
    DIRECT_CHUNK_BYTES = 64 << 20,
};

/* A range of the contents that goes through one region, with at most RING_SLOTS chunks in flight.
 */
struct transfer_range {
    gpuc_connection *conn;
    const gpuc_transfer_options *options;
    const struct host_layout *layout;
    uint64_t offset, size_bytes, chunk_bytes;
    const struct client_region *region;
    uint64_t region_offset;
    uint64_t n_sent, n_done;
    gpuc_job *jobs[RING_SLOTS];
};

static uint64_t count_chunks(const struct transfer_range *range)
{
    return (range->size_bytes + range->chunk_bytes - 1) / range->chunk_bytes;
}

static gpuc_status send_chunk(struct transfer_range *range, gpuc_error *err)
{
    uint64_t start = range->n_sent * range->chunk_bytes;
    Gpuc__Chunk chunk = GPUC__CHUNK__INIT;
    chunk.offset = range->offset + start;
    chunk.size = MIN(range->chunk_bytes, range->size_bytes - start);
    chunk.region = range->region->id;
    chunk.region_offset = (range->region_offset + start) % range->region->size_bytes;
    gpuc_job **job = &range->jobs[range->n_sent % RING_SLOTS];
    TRY(connection_send(range->conn, &REQUEST(CHUNK, chunk, &chunk), NO_FD, job, err));
    range->n_sent++;
    return GPUC_OK;
}

static gpuc_status report_progress(const struct transfer_range *range, gpuc_error *err)
{
    const gpuc_transfer_options *options = range->options;
    uint64_t padded_bytes = roundup(range->size_bytes, PART_ALIGN_BYTES);
    uint64_t done_bytes = range->offset + MIN(range->n_done * range->chunk_bytes, padded_bytes);
    if (options->progress && !options->progress(options->progress_context, done_bytes,
                                                range->layout->contents.size_bytes))
        return FAIL(err, GPUC_E_CANCELLED, "the transfer was cancelled");
    return GPUC_OK;
}

/* Waits until the device is done with `n_chunks`, and takes note of any more that it has done. */
static gpuc_status await_chunks(struct transfer_range *range, uint64_t n_chunks, gpuc_error *err)
{
    while (range->n_done < range->n_sent) {
        gpuc_job *job = range->jobs[range->n_done % RING_SLOTS];
        if (range->n_done >= n_chunks && connection_await(job, 0, NULL) != GPUC_OK)
            break;
        gpuc_status status = connection_finish(job, err);
        gpuc_job_free(job);
        range->n_done++;
        TRY(status);
        TRY(report_progress(range, err));
    }
    return GPUC_OK;
}

static gpuc_status await_free_slot(struct transfer_range *range, gpuc_error *err)
{
    return await_chunks(range, range->n_sent < RING_SLOTS ? 0 : range->n_sent - RING_SLOTS + 1,
                        err);
}

/* Forgets the chunks that a failure left in flight: finishing the transfer waits for them. */
static void drop_chunks(struct transfer_range *range)
{
    for (; range->n_done < range->n_sent; range->n_done++)
        gpuc_job_free(range->jobs[range->n_done % RING_SLOTS]);
}

static gpuc_status pump_directly(struct transfer_range *range, gpuc_error *err)
{
    while (range->n_sent < count_chunks(range)) {
        TRY(await_free_slot(range, err));
        TRY(send_chunk(range, err));
    }
    return await_chunks(range, range->n_sent, err);
}

static gpuc_status pump_upload(struct transfer_range *range, struct copier *copier, gpuc_error *err)
{
    while (range->n_sent < count_chunks(range)) {
        TRY(await_free_slot(range, err));
        copier_allow(copier, range->n_done + RING_SLOTS);
        copier_finish(copier, range->n_sent);
        TRY(send_chunk(range, err));
    }
    return await_chunks(range, range->n_sent, err);
}

static gpuc_status pump_download(struct transfer_range *range, struct copier *copier,
                                 gpuc_error *err)
{
    for (uint64_t n_copied = 0; n_copied < count_chunks(range); n_copied++) {
        while (range->n_sent < MIN(n_copied + RING_SLOTS, count_chunks(range)))
            TRY(send_chunk(range, err));
        TRY(await_chunks(range, n_copied + 1, err));
        copier_allow(copier, range->n_done);
        copier_finish(copier, n_copied);
    }
    return GPUC_OK;
}

static size_t choose_ring_bytes(uint64_t size_bytes)
{
    size_t slot_bytes = SMALLEST_SLOT_BYTES;
    while (slot_bytes < LARGEST_SLOT_BYTES && slot_bytes * RING_SLOTS * RING_CYCLES < size_bytes)
        slot_bytes *= 2;
    return slot_bytes * RING_SLOTS;
}

static bool holds_only_padding(const struct transfer_range *range)
{
    return !contents_next(&range->layout->contents, range->offset, range->size_bytes,
                          &(struct contents_piece){0});
}

static gpuc_status move_through_ring(struct transfer_range range, uint64_t offset, uint64_t end,
                                     gpuc_error *err)
{
    range.offset = offset;
    range.size_bytes = end - offset;
    if (holds_only_padding(&range))
        return GPUC_OK;
    TRY(region_grow_ring(range.conn, choose_ring_bytes(range.size_bytes), err));
    range.region = range.conn->ring;
    range.chunk_bytes = range.region->size_bytes / RING_SLOTS;
    struct copier copier = {range.layout, offset, range.size_bytes, range.chunk_bytes,
                            range.region->memory};
    copier_start(&copier);
    gpuc_status status = range.layout->is_upload ? pump_upload(&range, &copier, err)
                                                 : pump_download(&range, &copier, err);
    copier_stop(&copier);
    drop_chunks(&range);
    return status;
}

static gpuc_status move_directly(struct transfer_range range, size_t part,
                                 const struct client_region *region, gpuc_error *err)
{
    range.offset = range.layout->contents.parts[part].offset;
    range.size_bytes = range.layout->contents.parts[part].size_bytes;
    range.chunk_bytes = DIRECT_CHUNK_BYTES;
    range.region = region;
    range.region_offset = (uint64_t)(range.layout->host_parts[part].memory - region->memory);
    gpuc_status status = pump_directly(&range, err);
    drop_chunks(&range);
    return status;
}

static gpuc_status move_contents(struct transfer_range range, gpuc_error *err)
{
    const struct contents *contents = &range.layout->contents;
    uint64_t moved_bytes = 0;
    for (size_t i = 0; i < contents->n_parts; i++) {
        const struct contents_part *part = &contents->parts[i];
        if (part->size_bytes < MAX_INLINE_BYTES || !layout_is_verbatim(range.layout, i))
            continue;
        const struct client_region *region =
            region_find(range.conn, range.layout->host_parts[i].memory, part->size_bytes);
        if (!region)
            continue;
        TRY(move_through_ring(range, moved_bytes, part->offset, err));
        TRY(move_directly(range, i, region, err));
        moved_bytes = part->offset + roundup(part->size_bytes, PART_ALIGN_BYTES);
    }
    return move_through_ring(range, moved_bytes, contents->size_bytes, err);
}

static gpuc_status finish(gpuc_connection *conn, bool abandon, gpuc_error *err)
{
    Gpuc__Finish message = GPUC__FINISH__INIT;
    message.abandon = abandon;
    return connection_call(conn, &REQUEST(FINISH, finish, &message), NULL, err);
}

void transfer_abandon(gpuc_connection *conn)
{
    finish(conn, true, NULL);
}

gpuc_status transfer_run(gpuc_connection *conn, const struct host_layout *layout,
                         const gpuc_transfer_options *options, gpuc_error *err)
{
    gpuc_status status = move_contents((struct transfer_range){conn, options, layout}, err);
    if (status == GPUC_OK)
        return finish(conn, false, err);
    transfer_abandon(conn);
    return status;
}
