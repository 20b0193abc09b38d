/* Makes a value from a client's description and contents. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "request/pipeline.h"
#include "server/handlers.h"
#include "server/transfer.h"

static enum status make_array(struct rpc *rpc, const Gpuc__Array *description,
                              struct device *device, struct array *array)
{
    struct shape shape = {(int)description->n_shape};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = description->shape[axis];
    TRY(array_init(array, device, contents_dtype(description), &shape, description->nullable,
                   rpc->err));
    if (array->dtype.id == TYPE_STR)
        TRY(dictionary_new_unwritten(device, description->n_strings, description->string_bytes,
                                     &array->dictionary, rpc->err));
    /* Asking for the memory now refuses what cannot fit before any of it is sent. */
    struct job *job = request_fill_job(rpc->request, device);
    if (!job)
        return rpc->err->status;
    for (int plane = 0; plane < dtype_plane_count(array->dtype); plane++)
        job_write(job, array->planes[plane].buffer, 0, "", 0, NULL);
    if (array->valid.buffer)
        job_write(job, array->valid.buffer, 0, "", 0, NULL);
    for (int part = 0; array->dictionary && part <= DICTIONARY_BYTES; part++)
        job_write(job, array->dictionary->parts[part].buffer, 0, "", 0, NULL);
    return OK;
}

static enum status name_column(struct rpc *rpc, ProtobufCBinaryData name, struct column *column)
{
    const char *text;
    TRY(rpc_text(rpc, name, "a column's name", &text));
    column->name = strdup(text);
    return column->name ? OK : FAIL_MEMORY(rpc->err);
}

static enum status check_description(struct rpc *rpc, const Gpuc__Value *description)
{
    bool is_table = description->kind == GPUC__VALUE__KIND__TABLE;
    size_t n_arrays = description->n_arrays;
    if (description->kind == GPUC__VALUE__KIND__MODEL)
        return n_arrays <= MAX_COLUMNS
                   ? OK
                   : FAIL(rpc->err, E_LIMIT, "a model has at most %d weights, not %zu", MAX_COLUMNS,
                          n_arrays);
    if (!is_table && description->kind != GPUC__VALUE__KIND__ARRAY)
        return FAIL(rpc->err, E_TYPE, "only arrays and tables can be uploaded, or a model");
    if (is_table ? n_arrays == 0 : n_arrays != 1)
        return FAIL(rpc->err, E_INVALID, "%s cannot be made of %zu arrays",
                    is_table ? "a table" : "an array", n_arrays);
    return OK;
}

static enum status make_value(struct rpc *rpc, const Gpuc__Upload *upload,
                              struct transfer *transfer)
{
    const Gpuc__Value *description = upload->value;
    bool is_table = description->kind == GPUC__VALUE__KIND__TABLE;
    bool is_array = description->kind == GPUC__VALUE__KIND__ARRAY;
    int n_arrays = (int)description->n_arrays;
    TRY(check_description(rpc, description));
    struct device *device;
    TRY(rpc_device(rpc, upload->device, &device));
    struct value *value = is_array ? value_new(VALUE_ARRAY, 0)
                                   : value_new(is_table ? VALUE_TABLE : VALUE_MODEL, n_arrays);
    transfer->value = value;
    if (!value)
        return FAIL_MEMORY(rpc->err);
    if (value->kind == VALUE_MODEL) {
        ProtobufCBinaryData source = description->source;
        TRY(model_parse(source.len ? (const char *)source.data : "", source.len, &value->model,
                        rpc->err));
    }
    for (int i = 0; i < n_arrays; i++) {
        if (!is_array)
            TRY(name_column(rpc, description->arrays[i]->name, &value->columns[i]));
        TRY(make_array(rpc, description->arrays[i], device, value_array_at(value, i)));
    }
    return is_table ? value_check_table(value, rpc->err) : OK;
}

static enum status read_target(struct rpc *rpc, const Gpuc__Source *target,
                               struct transfer *transfer)
{
    transfer->handle = target->handle;
    if (target->handle)
        return OK;
    TRY(request_check_writable(rpc->request)); /* before any contents are sent */
    const char *name;
    TRY(rpc_text(rpc, target->name, "the name", &name));
    TRY(name_check(name, target->name.len, rpc->err));
    transfer->name = strdup(name);
    return transfer->name ? OK : FAIL_MEMORY(rpc->err);
}

enum status upload_publish(struct rpc *rpc, struct transfer *transfer)
{
    struct value *value = value_ref(transfer->value);
    TRY(request_hold(rpc->request, value));
    TRY(request_sanitize(rpc->request, value, &value, rpc->err));
    return transfer->name ? rpc_set_name(rpc, transfer->name, value)
                          : rpc_set_handle(rpc, transfer->handle, value);
}

static enum status take_whole(struct rpc *rpc, struct transfer *transfer,
                              ProtobufCBinaryData contents)
{
    if (contents.len != transfer->contents.size_bytes)
        return FAIL(rpc->err, E_PROTOCOL, "the value takes %" PRIu64 " bytes, and %zu came",
                    transfer->contents.size_bytes, contents.len);
    TRY(transfer_copy(rpc, transfer, 0, contents.len, (char *)contents.data, NULL));
    return upload_publish(rpc, transfer);
}

static enum status begin(struct rpc *rpc, const Gpuc__Upload *upload, struct transfer *transfer)
{
    transfer->is_upload = true;
    TRY(read_target(rpc, upload->target, transfer));
    TRY(make_value(rpc, upload, transfer));
    return upload->value->whole ? take_whole(rpc, transfer, upload->value->contents)
                                : transfer_open(rpc, transfer);
}

enum status handle_upload(struct rpc *rpc, const Gpuc__Upload *upload)
{
    if (!upload->value || !upload->target)
        return FAIL(rpc->err, E_INVALID, "an upload needs a value and a target");
    rpc->conn->used_devices = true;
    struct transfer *transfer = transfer_new(rpc, upload->value);
    if (!transfer)
        return rpc->err->status;
    enum status status = begin(rpc, upload, transfer);
    if (transfer != rpc->conn->transfer)
        transfer_free(transfer);
    return status;
}
