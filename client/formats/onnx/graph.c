#include "formats/onnx/graph.h"

#include <inttypes.h>
#include <stdlib.h>

#include "formats/onnx/constant.h"
#include "formats/onnx/linear.h"
#include "formats/onnx/statement.h"

enum {
    MAX_DEPTH = 32,
    MAX_ATTRIBUTES = 256,
    MAX_TEXT_BYTES = 1 << 20, /* the daemon's limit for a script */
};

int64_t opset_choose(struct onnx_import *import, Onnx__Opset *const *opsets, size_t count,
                     int64_t fallback)
{
    for (size_t i = 0; i < count; i++) {
        int64_t version = opsets[i]->version;
        if (!domain_is_standard(opsets[i]->domain))
            continue;
        if (version < ONNX_FIRST_OPSET || version > ONNX_LAST_OPSET)
            import_lack(import, "opset %" PRId64 " (it reads %d to %d)", version, ONNX_FIRST_OPSET,
                        ONNX_LAST_OPSET);
        return version;
    }
    return fallback;
}

/* So that the rest of the graph can be searched for more that is lacking. */
static gpuc_status bind_stand_ins(struct onnx_import *import, const struct onnx_call *call)
{
    struct onnx_operand *unused;
    for (size_t i = 0; i < call->node->n_outputs; i++)
        TRY(variable_new(import, call->scope, call->node->outputs[i], &unused));
    return GPUC_OK;
}

static gpuc_status bind_only(struct onnx_import *import, const struct onnx_call *call,
                             struct onnx_operand *operand)
{
    if (call->node->n_outputs != 1 || !operand)
        return FAIL_DAMAGED(import, "a %s has the wrong inputs or outputs",
                            SHOWN(call->node->op_type));
    return scope_bind(import, call->scope, call->node->outputs[0], operand);
}

static int compare_functions(const void *a, const void *b)
{
    const Onnx__Function *left = *(Onnx__Function *const *)a, *right = *(Onnx__Function *const *)b;
    int order = strcmp(left->name, right->name);
    order = order ? order : strcmp(left->domain, right->domain);
    return order ? order : strcmp(left->overload, right->overload);
}

void functions_sort(const Onnx__Model *model)
{
    if (model->n_functions > 0)
        qsort(model->functions, model->n_functions, sizeof(void *), compare_functions);
}

static const Onnx__Function *find_function(const Onnx__Model *model, const Onnx__Node *node)
{
    Onnx__Function wanted = {
        .name = node->op_type, .domain = node->domain, .overload = node->overload};
    const Onnx__Function *key = &wanted;
    if (model->n_functions == 0)
        return NULL;
    Onnx__Function **found =
        bsearch(&key, model->functions, model->n_functions, sizeof(void *), compare_functions);
    return found ? *found : NULL;
}

static gpuc_status write_function_body(struct onnx_import *import, struct onnx_scope *scope)
{
    const Onnx__Function *function = scope->function;
    const struct onnx_call *call = scope->caller;
    if (call->node->n_inputs > function->n_inputs || call->node->n_outputs > function->n_outputs)
        return FAIL_DAMAGED(import, "a call does not fit the function %s", SHOWN(function->name));
    for (size_t i = 0; i < function->n_inputs; i++)
        TRY(scope_bind(import, scope, function->inputs[i], call_input(call, i)));
    TRY(nodes_write(import, function->nodes, function->n_nodes, scope));
    for (size_t i = 0; i < call->node->n_outputs; i++) {
        struct onnx_operand *result;
        TRY(scope_require(import, scope, function->outputs[i], &result));
        TRY(scope_bind(import, call->scope, call->node->outputs[i], result));
    }
    return GPUC_OK;
}

static gpuc_status write_function(struct onnx_import *import, const struct onnx_call *call,
                                  const Onnx__Function *function)
{
    struct onnx_scope *scope = import_alloc(import, 1, sizeof(*scope));
    if (!scope)
        return GPUC_E_MEMORY;
    *scope = (struct onnx_scope){.caller = call, .function = function};
    scope->opset = opset_choose(import, function->opsets, function->n_opsets, call->scope->opset);
    gpuc_status status = write_function_body(import, scope);
    scope_fini(scope);
    return status;
}

static gpuc_status write_operator(struct onnx_import *import, const struct onnx_call *call)
{
    const Onnx__Node *node = call->node;
    bool is_standard = domain_is_standard(node->domain);
    const struct onnx_operator *row =
        is_standard ? operator_find(node->op_type, call->scope->opset) : NULL;
    if (!row) {
        import_lack(import, "%s%s%s", SHOWN(is_standard ? "" : node->domain),
                    is_standard ? "" : ".", SHOWN(node->op_type));
        return bind_stand_ins(import, call);
    }
    return statement_write(import, row, call);
}

static gpuc_status write_call(struct onnx_import *import, const struct onnx_call *call)
{
    const Onnx__Function *function = find_function(import->model, call->node);
    struct onnx_operand *result;
    if (function)
        return write_function(import, call, function);
    if (control_takes(call))
        return control_write(import, call);
    if (call_is(call, "Identity"))
        return bind_only(import, call, call_input(call, 0));
    if (call_is(call, "Constant")) {
        TRY(constant_from_call(import, call, &result));
        return result ? bind_only(import, call, result) : bind_stand_ins(import, call);
    }
    if (!linear_defers(call))
        return write_operator(import, call);
    TRY(variable_new(import, call->scope, call->node->outputs[0], &result));
    *result = (struct onnx_operand){.maker = call, .is_data = true};
    return GPUC_OK;
}

static gpuc_status write_node(struct onnx_import *import, const Onnx__Node *node,
                              struct onnx_scope *scope)
{
    if (node->n_outputs == 0 || node->n_attributes > MAX_ATTRIBUTES)
        return FAIL_DAMAGED(import, "a %s has no output, or hundreds of attributes",
                            SHOWN(node->op_type));
    struct onnx_call *call =
        import_alloc(import, 1, sizeof(*call) + node->n_inputs * sizeof(void *));
    if (!call)
        return GPUC_E_MEMORY;
    *call = (struct onnx_call){node, scope, (struct onnx_operand **)(call + 1)};
    for (size_t i = 0; i < node->n_inputs; i++) {
        TRY(scope_require(import, scope, node->inputs[i], &call->inputs[i]));
        call->is_data |= call->inputs[i] && call->inputs[i]->is_data;
    }
    TRY(write_call(import, call));
    if (ftell(import->out) > MAX_TEXT_BYTES)
        return FAIL(import->err, GPUC_E_LIMIT,
                    "it has too many nodes: as a function it passes the limit of 1 MiB");
    return GPUC_OK;
}

gpuc_status nodes_write(struct onnx_import *import, Onnx__Node *const *nodes, size_t count,
                        struct onnx_scope *scope)
{
    if (++import->depth > MAX_DEPTH)
        return FAIL(import->err, GPUC_E_LIMIT, "its graphs and functions nest more than %d deep",
                    MAX_DEPTH);
    for (size_t i = 0; i < count; i++)
        TRY(write_node(import, nodes[i], scope));
    import->depth--;
    return GPUC_OK;
}

gpuc_status graph_bind_initializers(struct onnx_import *import, const Onnx__Graph *graph,
                                    struct onnx_scope *scope)
{
    struct onnx_operand *operand;
    for (size_t i = 0; i < graph->n_initializers; i++) {
        TRY(constant_new(import, graph->initializers[i], &operand));
        operand->is_initializer = true;
        TRY(scope_bind(import, scope, graph->initializers[i]->name, operand));
    }
    for (size_t i = 0; i < graph->n_sparse_initializers; i++) {
        const Onnx__Tensor *values = graph->sparse_initializers[i]->values;
        import_lack(import, "sparse tensors");
        TRY(variable_new(import, scope, values ? values->name : "", &operand));
    }
    return GPUC_OK;
}
