#include "server/transfer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "server/handlers.h"
#include "server/region.h"

struct transfer *transfer_new(struct rpc *rpc, const Gpuc__Value *description)
{
    struct transfer *transfer = calloc_small(sizeof(*transfer));
    if (!transfer) {
        (void)FAIL_MEMORY(rpc->err);
        return NULL;
    }
    const char *fault;
    enum status status = contents_init(&transfer->contents, description, &fault);
    if (status == OK)
        return transfer;
    error_set(rpc->err, status, "%s", fault);
    transfer_free(transfer);
    return NULL;
}

void transfer_free(struct transfer *transfer)
{
    if (!transfer)
        return;
    free(transfer->name);
    value_unref(transfer->value);
    contents_fini(&transfer->contents);
    error_clear(&transfer->failure);
    free(transfer);
}

static void copy_bytes(struct job *job, bool is_upload, struct buffer *buffer,
                       uint64_t offset_bytes, char *memory, uint64_t size_bytes,
                       struct host_region *region)
{
    if (is_upload)
        job_write(job, buffer, offset_bytes, memory, size_bytes, region);
    else
        job_read(job, buffer, offset_bytes, memory, size_bytes, region);
}

/* That of an upload is never on the host. */
static void copy_dictionary(struct job *job, bool is_upload, const struct dictionary *dictionary,
                            const struct contents_piece *piece, char *memory,
                            struct host_region *region)
{
    bool is_offsets = piece->part % PARTS_PER_ARRAY == PART_OFFSETS;
    if (dictionary_is_on_host(dictionary)) {
        const char *part = is_offsets ? (const char *)dictionary->offsets : dictionary->bytes;
        memcpy(memory, part + piece->part_offset, piece->size_bytes);
        return;
    }
    const struct view *view =
        &dictionary->parts[is_offsets ? DICTIONARY_OFFSETS : DICTIONARY_BYTES];
    uint64_t start_bytes = (uint64_t)view->layout.offset * (is_offsets ? sizeof(int64_t) : 1);
    copy_bytes(job, is_upload, view->buffer, start_bytes + piece->part_offset, memory,
               piece->size_bytes, region);
}

static void copy_elements(struct job *job, bool is_upload, const struct array *array,
                          const struct contents_piece *piece, char *memory,
                          struct host_region *region)
{
    bool is_mask = piece->part % PARTS_PER_ARRAY == PART_MASK;
    uint64_t element_bytes = is_mask ? 1 : type_size(dtype_plane_type(array->dtype, 0));
    uint64_t plane_bytes = (uint64_t)shape_count(&array->shape) * element_bytes;
    for (uint64_t done = 0, size_bytes; done < piece->size_bytes; done += size_bytes) {
        uint64_t at = piece->part_offset + done;
        const struct view *view = is_mask ? &array->valid : &array->planes[at / plane_bytes];
        uint64_t offset_bytes = (uint64_t)view->layout.offset * element_bytes + at % plane_bytes;
        size_bytes = MIN(piece->size_bytes - done, plane_bytes - at % plane_bytes);
        copy_bytes(job, is_upload, view->buffer, offset_bytes, memory + done, size_bytes, region);
    }
}

enum status transfer_copy(struct rpc *rpc, struct transfer *transfer, uint64_t offset,
                          uint64_t size_bytes, char *memory, struct host_region *region)
{
    if (value_array_count(transfer->value) == 0) /* a model without weights */
        return OK;
    struct job *job = request_fill_job(rpc->request, value_device(transfer->value));
    if (!job)
        return rpc->err->status;
    struct contents_piece piece = {0};
    while (contents_next(&transfer->contents, offset, size_bytes, &piece)) {
        const struct array *array =
            value_array_at(transfer->value, (int)(piece.part / PARTS_PER_ARRAY));
        char *at = memory + piece.range_offset;
        if (piece.part % PARTS_PER_ARRAY >= PART_OFFSETS)
            copy_dictionary(job, transfer->is_upload, array->dictionary, &piece, at, region);
        else
            copy_elements(job, transfer->is_upload, array, &piece, at, region);
        *(transfer->is_upload ? &rpc->uploaded_bytes : &rpc->downloaded_bytes) += piece.size_bytes;
    }
    transfer->moved_bytes = offset + size_bytes;
    return OK;
}

enum status transfer_open(struct rpc *rpc, struct transfer *transfer)
{
    if (rpc->conn->transfer)
        return FAIL(rpc->err, E_PROTOCOL, "the connection's last transfer was not finished");
    TRY(request_wait(rpc->request, 0));
    rpc->conn->transfer = transfer;
    return OK;
}

/* Whether only padding lies between what has moved and `offset`. */
static bool continues_at(const struct transfer *transfer, uint64_t offset)
{
    return offset >= transfer->moved_bytes &&
           !contents_next(&transfer->contents, transfer->moved_bytes,
                          offset - transfer->moved_bytes, &(struct contents_piece){0});
}

static enum status check_range(uint64_t offset, uint64_t size_bytes, uint64_t limit_bytes,
                               const char *what, struct error *err)
{
    if (offset > limit_bytes || size_bytes > limit_bytes - offset)
        return FAIL(err, E_RANGE,
                    "%" PRIu64 " bytes at offset %" PRIu64 " do not fit the %" PRIu64 " of the %s",
                    size_bytes, offset, limit_bytes, what);
    return OK;
}

enum status handle_chunk(struct rpc *rpc, const Gpuc__Chunk *chunk)
{
    struct transfer *transfer = rpc->conn->transfer;
    if (!transfer)
        return FAIL(rpc->err, E_PROTOCOL, "a chunk came with no transfer open");
    const struct region *region = region_find(rpc->conn, chunk->region, rpc->err);
    if (!region)
        return E_HANDLE;
    TRY(check_range(chunk->offset, chunk->size, transfer->contents.size_bytes, "value", rpc->err));
    TRY(check_range(chunk->region_offset, chunk->size, region->size_bytes, "shared buffer",
                    rpc->err));
    if (!continues_at(transfer, chunk->offset))
        return FAIL(rpc->err, E_PROTOCOL, "a chunk starts at byte %" PRIu64 ", not at %" PRIu64,
                    chunk->offset, transfer->moved_bytes);
    return transfer_copy(rpc, transfer, chunk->offset, chunk->size,
                         region->memory + chunk->region_offset, region->host);
}

static enum status complete(struct rpc *rpc, struct transfer *transfer)
{
    TRY(error_copy(rpc->err, &transfer->failure));
    if (!continues_at(transfer, transfer->contents.size_bytes))
        return FAIL(rpc->err, E_PROTOCOL,
                    "the transfer was finished after %" PRIu64 " of its %" PRIu64 " bytes",
                    transfer->moved_bytes, transfer->contents.size_bytes);
    return transfer->is_upload ? upload_publish(rpc, transfer) : OK;
}

enum status handle_finish(struct rpc *rpc, const Gpuc__Finish *finish)
{
    struct transfer *transfer = rpc->conn->transfer;
    if (!transfer)
        return FAIL(rpc->err, E_PROTOCOL, "there is no transfer to finish");
    enum status status = request_wait(rpc->request, 0); /* for the chunks' outcomes */
    rpc->conn->transfer = NULL;
    if (status == OK && !finish->abandon)
        status = complete(rpc, transfer);
    transfer_free(transfer);
    return status;
}
