#include "transfer.h"

#include <sys/param.h>

#include "copier.h"
#include "region.h"

enum {
    SMALLEST_SLOT_BYTES = 128 << 10,
    LARGEST_SLOT_BYTES = 8 << 20,
    /* New shared memory is slow to touch and to pin, so a ring should go round a few times. */
    RING_TURNS = 4,
    DIRECT_CHUNK_BYTES = 64 << 20,
};

/* A range of the contents that goes through one region, with at most RING_SLOTS chunks in flight.
 */
struct flow {
    gpuc_connection *conn;
    const gpuc_transfer_options *options;
    const struct layout *layout;
    uint64_t offset, size_bytes, chunk_bytes;
    const struct region *region;
    uint64_t region_offset;
    uint64_t n_sent, n_done;
    gpuc_job *jobs[RING_SLOTS];
};

static uint64_t count_chunks(const struct flow *flow)
{
    return (flow->size_bytes + flow->chunk_bytes - 1) / flow->chunk_bytes;
}

static gpuc_status send_chunk(struct flow *flow, gpuc_error *err)
{
    uint64_t start = flow->n_sent * flow->chunk_bytes;
    Gpuc__Chunk chunk = GPUC__CHUNK__INIT;
    chunk.offset = flow->offset + start;
    chunk.size = MIN(flow->chunk_bytes, flow->size_bytes - start);
    chunk.region = flow->region->id;
    chunk.region_offset = (flow->region_offset + start) % flow->region->size_bytes;
    gpuc_job **job = &flow->jobs[flow->n_sent % RING_SLOTS];
    TRY(connection_send(flow->conn, &REQUEST(CHUNK, chunk, &chunk), NO_FD, job, err));
    flow->n_sent++;
    return GPUC_OK;
}

static gpuc_status report_progress(const struct flow *flow, gpuc_error *err)
{
    const gpuc_transfer_options *options = flow->options;
    uint64_t padded_bytes = roundup(flow->size_bytes, PART_ALIGN_BYTES);
    uint64_t done_bytes = flow->offset + MIN(flow->n_done * flow->chunk_bytes, padded_bytes);
    if (options->progress && !options->progress(options->progress_context, done_bytes,
                                                flow->layout->contents.size_bytes))
        return FAIL(err, GPUC_E_CANCELLED, "the transfer was cancelled");
    return GPUC_OK;
}

/* Waits until the device is done with `n_chunks`, and takes note of any more that it has done. */
static gpuc_status await_chunks(struct flow *flow, uint64_t n_chunks, gpuc_error *err)
{
    while (flow->n_done < flow->n_sent) {
        gpuc_job *job = flow->jobs[flow->n_done % RING_SLOTS];
        if (flow->n_done >= n_chunks && connection_await(job, 0, NULL) != GPUC_OK)
            break;
        gpuc_status status = connection_finish(job, err);
        gpuc_job_free(job);
        flow->n_done++;
        TRY(status);
        TRY(report_progress(flow, err));
    }
    return GPUC_OK;
}

static gpuc_status await_free_slot(struct flow *flow, gpuc_error *err)
{
    return await_chunks(flow, flow->n_sent < RING_SLOTS ? 0 : flow->n_sent - RING_SLOTS + 1, err);
}

/* Forgets the chunks that a failure left in flight: finishing the transfer waits for them. */
static void drop_chunks(struct flow *flow)
{
    for (; flow->n_done < flow->n_sent; flow->n_done++)
        gpuc_job_free(flow->jobs[flow->n_done % RING_SLOTS]);
}

static gpuc_status pump_directly(struct flow *flow, gpuc_error *err)
{
    while (flow->n_sent < count_chunks(flow)) {
        TRY(await_free_slot(flow, err));
        TRY(send_chunk(flow, err));
    }
    return await_chunks(flow, flow->n_sent, err);
}

static gpuc_status pump_upload(struct flow *flow, struct copier *copier, gpuc_error *err)
{
    while (flow->n_sent < count_chunks(flow)) {
        TRY(await_free_slot(flow, err));
        copier_allow(copier, flow->n_done + RING_SLOTS);
        copier_finish(copier, flow->n_sent);
        TRY(send_chunk(flow, err));
    }
    return await_chunks(flow, flow->n_sent, err);
}

static gpuc_status pump_download(struct flow *flow, struct copier *copier, gpuc_error *err)
{
    for (uint64_t n_copied = 0; n_copied < count_chunks(flow); n_copied++) {
        while (flow->n_sent < MIN(n_copied + RING_SLOTS, count_chunks(flow)))
            TRY(send_chunk(flow, err));
        TRY(await_chunks(flow, n_copied + 1, err));
        copier_allow(copier, flow->n_done);
        copier_finish(copier, n_copied);
    }
    return GPUC_OK;
}

static size_t choose_ring_bytes(uint64_t size_bytes)
{
    size_t slot_bytes = SMALLEST_SLOT_BYTES;
    while (slot_bytes < LARGEST_SLOT_BYTES && slot_bytes * RING_SLOTS * RING_TURNS < size_bytes)
        slot_bytes *= 2;
    return slot_bytes * RING_SLOTS;
}

static bool holds_only_padding(const struct flow *flow)
{
    return !contents_next(&flow->layout->contents, flow->offset, flow->size_bytes,
                          &(struct piece){0});
}

static gpuc_status move_through_ring(struct flow flow, uint64_t offset, uint64_t end,
                                     gpuc_error *err)
{
    flow.offset = offset;
    flow.size_bytes = end - offset;
    if (holds_only_padding(&flow))
        return GPUC_OK;
    TRY(region_grow_ring(flow.conn, choose_ring_bytes(flow.size_bytes), err));
    flow.region = flow.conn->ring;
    flow.chunk_bytes = flow.region->size_bytes / RING_SLOTS;
    struct copier copier = {flow.layout, offset, flow.size_bytes, flow.chunk_bytes,
                            flow.region->memory};
    copier_start(&copier);
    gpuc_status status = flow.layout->is_upload ? pump_upload(&flow, &copier, err)
                                                : pump_download(&flow, &copier, err);
    copier_stop(&copier);
    drop_chunks(&flow);
    return status;
}

static gpuc_status move_directly(struct flow flow, size_t part, const struct region *region,
                                 gpuc_error *err)
{
    flow.offset = flow.layout->contents.parts[part].offset;
    flow.size_bytes = flow.layout->contents.parts[part].size_bytes;
    flow.chunk_bytes = DIRECT_CHUNK_BYTES;
    flow.region = region;
    flow.region_offset = (uint64_t)(flow.layout->places[part].memory - region->memory);
    gpuc_status status = pump_directly(&flow, err);
    drop_chunks(&flow);
    return status;
}

static gpuc_status move_contents(struct flow flow, gpuc_error *err)
{
    const struct contents *contents = &flow.layout->contents;
    uint64_t moved_bytes = 0;
    for (size_t i = 0; i < contents->n_parts; i++) {
        const struct part *part = &contents->parts[i];
        if (part->size_bytes < MAX_INLINE_BYTES || !layout_is_verbatim(flow.layout, i))
            continue;
        const struct region *region =
            region_find(flow.conn, flow.layout->places[i].memory, part->size_bytes);
        if (!region)
            continue;
        TRY(move_through_ring(flow, moved_bytes, part->offset, err));
        TRY(move_directly(flow, i, region, err));
        moved_bytes = part->offset + roundup(part->size_bytes, PART_ALIGN_BYTES);
    }
    return move_through_ring(flow, moved_bytes, contents->size_bytes, err);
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

gpuc_status transfer_run(gpuc_connection *conn, const struct layout *layout,
                         const gpuc_transfer_options *options, gpuc_error *err)
{
    gpuc_status status = move_contents((struct flow){conn, options, layout}, err);
    if (status == GPUC_OK)
        return finish(conn, false, err);
    transfer_abandon(conn);
    return status;
}
