/* Gives a client the contents of a value, or of some of its rows. */
#include "request/pipeline.h"
#include "request/saving.h"
#include "server/describe.h"
#include "server/handlers.h"
#include "server/transfer.h"

static enum status read_whole(struct call *call, struct transfer *transfer,
                              Gpuc__Value *description)
{
    size_t size_bytes = transfer->contents.size_bytes;
    char *memory = call_alloc(call, size_bytes, 1);
    if (!memory)
        return E_MEMORY;
    description->contents = (ProtobufCBinaryData){size_bytes, (uint8_t *)memory};
    description->whole = true;
    return transfer_copy(call, transfer, 0, size_bytes, memory, NULL);
}

static enum status flatten_and_read(struct call *call, struct transfer *transfer,
                                    struct value *value, Gpuc__Value *description)
{
    TRY(request_flatten(call->request, value, 0, MAX_ELEMENTS, &value));
    transfer->value = value_ref(value);
    return read_whole(call, transfer, description);
}

enum status download_inline(struct call *call, struct value *value, uint64_t limit_bytes,
                            Gpuc__Value *description)
{
    struct transfer *transfer = transfer_new(call, description);
    if (transfer && transfer->contents.size_bytes <= limit_bytes)
        flatten_and_read(call, transfer, value, description);
    transfer_free(transfer);
    return call->err->status;
}

static enum status select_rows(struct call *call, const Gpuc__Download *download,
                               struct value *value, struct value **rows)
{
    if (value_array_count(value) == 0)
        return FAIL(call->err, E_TYPE, "%s cannot be downloaded", value_kind_phrase(value->kind));
    const struct shape *shape = &value_array_at(value, 0)->shape;
    int64_t length = shape->rank ? shape->dims[0] : 1;
    int64_t first = download->first_row < 0 ? MAX(length + download->first_row, 0)
                                            : MIN(download->first_row, length);
    uint64_t rest = (uint64_t)(length - first);
    uint64_t count = download->n_rows ? MIN(download->n_rows, rest) : rest;
    return request_flatten(call->request, value, first, (int64_t)count, rows);
}

enum status handle_download(struct call *call, const Gpuc__Download *download)
{
    struct value *value;
    const char *name;
    TRY(call_source(call, download->source, &value, &name));
    TRY(request_load(call->request, value));
    TRY(select_rows(call, download, value, &value));
    TRY(describe_begin(call, 1));
    Gpuc__Value *description = call->reply.values[0];
    TRY(describe_value(call, value, name, description));
    struct transfer *transfer = transfer_new(call, description);
    if (!transfer)
        return call->err->status;
    transfer->value = value_ref(value);
    enum status status = transfer->contents.size_bytes <= MAX_INLINE_BYTES
                             ? read_whole(call, transfer, description)
                             : transfer_open(call, transfer);
    if (transfer != call->conn->transfer)
        transfer_free(transfer);
    return status;
}
