/* Gives a client the contents of a value, or of some of its rows. */
#include "request/pipeline.h"
#include "request/saving.h"
#include "server/describe.h"
#include "server/handlers.h"
#include "server/transfer.h"

/* The first array of a type that the client has not said it can read; -1 if there is none. */
static int find_newer_type(const struct rpc *rpc, struct value *value)
{
    for (int i = 0; i < value_array_count(value); i++)
        if (value_array_at(value, i)->dtype.id > rpc->conn->newest_type)
            return i;
    return -1;
}

static enum status check_readable(struct rpc *rpc, struct value *value)
{
    int index = find_newer_type(rpc, value);
    if (index < 0)
        return OK;
    bool is_table = value->kind == VALUE_TABLE;
    struct dtype dtype = value_array_at(value, index)->dtype;
    return FAIL(rpc->err, E_TYPE,
                "%s%s%s is of type %s, which this client cannot download; convert it with "
                "cast(x, %s), or use a newer client (in C, set newest_type when connecting)",
                is_table ? "column \"" : "the array", is_table ? value->columns[index].name : "",
                is_table ? "\"" : "", dtype_name(dtype).text,
                dtype.id == TYPE_DECIMAL ? "f64" : "i64");
}

static enum status read_whole(struct rpc *rpc, struct transfer *transfer, Gpuc__Value *description)
{
    size_t size_bytes = transfer->contents.size_bytes;
    char *memory = rpc_alloc(rpc, size_bytes, 1);
    if (!memory)
        return E_MEMORY;
    description->contents = (ProtobufCBinaryData){size_bytes, (uint8_t *)memory};
    description->whole = true;
    return transfer_copy(rpc, transfer, 0, size_bytes, memory, NULL);
}

/* How large its dictionaries will be is known only once they are trimmed. */
static bool may_fit(struct value *value, uint64_t limit_bytes)
{
    uint64_t size_bytes = 0;
    for (int i = 0; i < value_array_count(value); i++) {
        struct array elements = *value_array_at(value, i);
        elements.dictionary = NULL;
        size_bytes += array_size_bytes(&elements);
    }
    return size_bytes <= limit_bytes;
}

enum status download_inline(struct rpc *rpc, struct value *value, uint64_t limit_bytes,
                            Gpuc__Value *description)
{
    if (find_newer_type(rpc, value) >= 0 || !may_fit(value, limit_bytes))
        return OK;
    struct value *flat;
    TRY(request_flatten(rpc->request, value, (struct flat_form){0, MAX_ELEMENTS, true}, &flat));
    if (flat != value)
        TRY(describe_value(rpc, flat, "", description));
    struct transfer *transfer = transfer_new(rpc, description);
    if (transfer && transfer->contents.size_bytes <= limit_bytes) {
        transfer->value = value_ref(flat);
        read_whole(rpc, transfer, description);
    }
    transfer_free(transfer);
    return rpc->err->status;
}

static enum status select_rows(struct rpc *rpc, const Gpuc__Download *download, struct value *value,
                               struct value **rows)
{
    if (!value_is_data(value))
        return FAIL(rpc->err, E_TYPE, "%s cannot be downloaded", value_kind_phrase(value->kind));
    const struct shape *shape = &value_array_at(value, 0)->shape;
    int64_t length = shape->rank ? shape->dims[0] : 1;
    int64_t first = download->first_row < 0 ? MAX(length + download->first_row, 0)
                                            : MIN(download->first_row, length);
    uint64_t rest = (uint64_t)(length - first);
    uint64_t count = download->n_rows ? MIN(download->n_rows, rest) : rest;
    return request_flatten(rpc->request, value,
                           (struct flat_form){first, (int64_t)count, !download->any_string_order},
                           rows);
}

enum status handle_download(struct rpc *rpc, const Gpuc__Download *download)
{
    struct value *value;
    const char *name;
    TRY(rpc_source(rpc, download->source, &value, &name));
    TRY(check_readable(rpc, value));
    TRY(request_load(rpc->request, value));
    TRY(select_rows(rpc, download, value, &value));
    TRY(describe_begin(rpc, 1));
    Gpuc__Value *description = rpc->reply.values[0];
    TRY(describe_value(rpc, value, name, description));
    struct transfer *transfer = transfer_new(rpc, description);
    if (!transfer)
        return rpc->err->status;
    transfer->value = value_ref(value);
    enum status status = transfer->contents.size_bytes <= MAX_INLINE_BYTES
                             ? read_whole(rpc, transfer, description)
                             : transfer_open(rpc, transfer);
    if (transfer != rpc->conn->transfer)
        transfer_free(transfer);
    return status;
}
