#include "formats/onnx/signature.h"

#include <ctype.h>
#include <inttypes.h>

#include "formats/onnx/graph.h"
#include "formats/onnx/tensor.h"

enum {
    MAX_KEPT_BYTES = 200, /* of a name, which leaves room for a suffix */
    NAME_BYTES = 256,
};

static bool is_reserved(const char *name)
{
    static const char *const words[] = {"and", "break", "continue", "else", "false", "fn",
                                        "for", "if",    "in",       "inf",  "let",   "nan",
                                        "not", "null",  "or",       "true", "while"};
    for (size_t i = 0; i < ARRAY_LEN(words); i++)
        if (strcmp(name, words[i]) == 0)
            return true;
    bool is_numbered = (*name == 'v' || *name == 'w') && name[1] &&
                       strspn(name + 1, "0123456789") == strlen(name + 1);
    return is_numbered || gpuc_type_from_name(name) != GPUC_TYPE_NONE;
}

/* A variable that is named after `given`, and after nothing in `taken`. */
static gpuc_status named_variable(struct onnx_import *import, struct onnx_scope *taken,
                                  const char *given, struct onnx_operand **variable)
{
    char *name = import_alloc(import, NAME_BYTES, 1);
    if (!name)
        return GPUC_E_MEMORY;
    char *end = name;
    if (!*given || isdigit((unsigned char)*given))
        *end++ = '_';
    for (const char *at = given; *at && end - name < MAX_KEPT_BYTES; at++)
        *end++ = isascii(*at) && isalnum((unsigned char)*at) ? *at : '_';
    if (is_reserved(name))
        *end++ = '_';
    while (scope_find(taken, name))
        snprintf(end, NAME_BYTES - MAX_KEPT_BYTES - 1, "_%d", import->n_variables++);
    TRY(variable_new(import, taken, name, variable));
    (*variable)->text = name;
    return GPUC_OK;
}

/* NULL if it declares none, or something that gpuc lacks. */
static const Onnx__TensorType *declared_tensor(struct onnx_import *import,
                                               const Onnx__Declaration *declaration)
{
    const Onnx__Type *type = declaration->type;
    if (!type)
        return NULL;
    if (type->has_sequence || type->has_map || type->has_option || type->has_sparse_tensor)
        import_lack(import, "%s as inputs or outputs",
                    type->has_sequence ? "sequences"
                    : type->has_map    ? "maps"
                    : type->has_option ? "optional values"
                                       : "sparse tensors");
    if (!type->tensor || !type->tensor->type || !onnx_type(import, type->tensor->type))
        return NULL;
    if (!type->tensor->shape || type->tensor->shape->n_dims <= GPUC_MAX_RANK)
        return type->tensor;
    import_lack(import, "tensors of more than %d axes", GPUC_MAX_RANK);
    return NULL;
}

static void write_type(struct onnx_import *import, const Onnx__TensorType *declared)
{
    gpuc_type type = onnx_type(import, declared->type);
    fprintf(import->out, ": %s", gpuc_type_name(type == GPUC_F32 ? import->float_type : type));
    if (!declared->shape)
        return;
    fputc('[', import->out);
    for (size_t axis = 0; axis < declared->shape->n_dims; axis++) {
        int64_t size = declared->shape->dims[axis]->size;
        fputs(axis ? ", " : "", import->out);
        if (size > 0)
            fprintf(import->out, "%" PRId64, size);
        else
            fputc('?', import->out);
    }
    fputc(']', import->out);
}

/* An input that has an initializer is a weight. */
static gpuc_status write_parameters(struct onnx_import *import, struct onnx_scope *scope,
                                    struct onnx_scope *taken)
{
    const Onnx__Graph *graph = import->model->graph;
    for (size_t i = 0; i < graph->n_inputs; i++) {
        const Onnx__Declaration *input = graph->inputs[i];
        struct onnx_operand *parameter = scope_find(scope, input->name);
        if (parameter && parameter->constant)
            continue;
        fputs(taken->names ? ", " : "", import->out);
        TRY(named_variable(import, taken, input->name, &parameter));
        TRY(scope_bind(import, scope, input->name, parameter));
        fputs(parameter->text, import->out);
        const Onnx__TensorType *declared = declared_tensor(import, input);
        if (declared)
            write_type(import, declared);
    }
    return GPUC_OK;
}

static gpuc_status write_results(struct onnx_import *import, struct onnx_scope *scope,
                                 struct onnx_scope *taken)
{
    const Onnx__Graph *graph = import->model->graph;
    struct onnx_operand **results = import_alloc(import, graph->n_outputs, sizeof(void *));
    if (!results)
        return GPUC_E_MEMORY;
    for (size_t i = 0; i < graph->n_outputs; i++) {
        struct onnx_operand *output;
        declared_tensor(import, graph->outputs[i]);
        TRY(scope_require(import, scope, graph->outputs[i]->name, &output));
        TRY(named_variable(import, taken, graph->outputs[i]->name, &results[i]));
        fprintf(import->out, "let %s = ", results[i]->text);
        TRY(operand_write(import, output, true));
        fputc('\n', import->out);
    }
    for (size_t i = 0; i < graph->n_outputs; i++)
        fprintf(import->out, "%s%s", i ? ", " : "", results[i]->text);
    return GPUC_OK;
}

static gpuc_status write_model(struct onnx_import *import, struct onnx_scope *scope,
                               struct onnx_scope *taken)
{
    const Onnx__Graph *graph = import->model->graph;
    TRY(graph_bind_initializers(import, graph, scope));
    fputs("fn model(", import->out);
    TRY(write_parameters(import, scope, taken));
    fputs(") {\n", import->out);
    TRY(nodes_write(import, graph->nodes, graph->n_nodes, scope));
    TRY(write_results(import, scope, taken));
    fputs("\n}\n", import->out);
    return GPUC_OK;
}

gpuc_status signature_write_model(struct onnx_import *import, struct onnx_scope *scope)
{
    struct onnx_scope taken = {0};
    gpuc_status status = write_model(import, scope, &taken);
    scope_fini(&taken);
    return status;
}
