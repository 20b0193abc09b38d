/* An ONNX file as a model: the prelude, a function for its graph, and its weights. The daemon knows
 * nothing of ONNX, and a saved model needs nothing but the built-in functions. */
#include <stdlib.h>
#include <sys/mman.h>

#include "formats/onnx/graph.h"
#include "formats/onnx/linear.h"
#include "formats/onnx/signature.h"

enum {
    BASE_ROOM_BYTES = 64 << 20
};

static const char *const prelude[] = {
#include "formats/onnx/prelude_lines.h"
};

static gpuc_status choose_float_type(struct onnx_import *import)
{
    const char *name = import->reading->options->dtype;
    gpuc_type type = import->float_type = name ? gpuc_type_from_name(name) : GPUC_F32;
    if (type == GPUC_F32 || type == GPUC_F16 || type == GPUC_BF16)
        return GPUC_OK;
    return FAIL_USAGE(import->err, "--dtype takes f16, bf16 or f32, not '%s'", SHOWN(name));
}

static gpuc_status unpack_file(struct onnx_import *import)
{
    const struct input *input = &import->reading->input;
    if (input->size_bytes > INT32_MAX)
        return FAIL(import->err, GPUC_E_LIMIT,
                    "an ONNX file has at most 2 GiB; larger weights go in files beside it");
    TRY(import_account_for(import, 0, input->size_bytes));
    TRY(input_map(input, &import->mapping, import->err));
    import->released_at = import->room_bytes;
    gpuc_status status =
        import_unpack(import, &onnx__model__descriptor,
                      (ProtobufCBinaryData){input->size_bytes, import->mapping}, &import->model);
    munmap(import->mapping, input->size_bytes);
    import->mapping = NULL;
    TRY(status);
    const Onnx__Model *model = import->model;
    if (!model->graph || model->graph->n_outputs == 0 || model->n_opsets == 0)
        return FAIL_DAMAGED(import, "it has no graph, outputs or opset");
    return GPUC_OK;
}

static gpuc_status write_source(struct onnx_import *import)
{
    const Onnx__Model *model = import->model;
    for (size_t i = 0; i < ARRAY_LEN(prelude); i++)
        fprintf(import->out, "%s\n", prelude[i]);
    functions_sort(model);
    struct onnx_scope scope = {0};
    scope.opset = opset_choose(import, model->opsets, model->n_opsets, ONNX_LAST_OPSET);
    gpuc_status status = signature_write_model(import, &scope);
    scope_fini(&scope);
    /* What looks like damage may be an older opset's form. */
    if (*import->lacks && (status == GPUC_OK || status == GPUC_E_INVALID))
        return FAIL(import->err, GPUC_E_UNSUPPORTED, "it needs what gpuc lacks:%.*s",
                    (int)strlen(import->lacks) - 2, import->lacks + 1);
    TRY(status);
    if (import->is_quantised && import->float_type != GPUC_F32)
        return FAIL_USAGE(import->err, "it is quantised, so it needs f32; leave out --dtype");
    return ferror(import->out) ? FAIL_MEMORY(import->err) : GPUC_OK;
}

static gpuc_status translate(struct onnx_import *import)
{
    struct dataset *dataset = import->reading->dataset;
    char *source = NULL;
    size_t size_bytes;
    import->out = open_memstream(&source, &size_bytes);
    if (!import->out)
        return FAIL_MEMORY(import->err);
    gpuc_status status = write_source(import);
    bool is_whole = fclose(import->out) == 0;
    is_whole &= dataset_adopt(dataset, source) != NULL;
    TRY(status);
    if (!is_whole)
        return FAIL_MEMORY(import->err);
    TRY(linears_finish(import));
    size_t n_weights = import->weights.size / sizeof(gpuc_array);
    TRY(dataset_shape(dataset, GPUC_MODEL, n_weights, import->err));
    if (n_weights)
        memcpy(dataset->arrays, import->weights.data, import->weights.size);
    dataset->value.source = source;
    return GPUC_OK;
}

gpuc_status onnx_read(const struct reading *reading, struct failure *err)
{
    if (!reading->options->takes_bundle)
        return FAIL(err, GPUC_E_UNSUPPORTED, "it is an ONNX model; load it with 'gpucli put'");
    struct onnx_import import = {reading, err, .room_bytes = BASE_ROOM_BYTES};
    TRY(choose_float_type(&import));
    gpuc_status status = unpack_file(&import);
    if (status == GPUC_OK)
        status = translate(&import);
    free(import.weights.data);
    free(import.files.data);
    return status;
}
