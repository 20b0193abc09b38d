/* If, Loop and Scan as the language's own statements. Scope there is flat, so a body sets the
 * node's outputs with `let`. What passes into or out of a body counts as data. */
#include <inttypes.h>

#include "formats/onnx/graph.h"
#include "formats/onnx/template.h"
#include "formats/onnx/tensor.h"

/* A graph that is an attribute, with the variables that hold its node's outputs. */
struct onnx_body {
    const struct onnx_call *call;
    Onnx__Graph *graph;
    struct onnx_scope *scope;
    struct onnx_operand **results;
    size_t n_carried; /* the first results, which an iteration takes from the one before */
};

typedef gpuc_status body_writer(struct onnx_import *import, struct onnx_body *body);

static gpuc_status with_body(struct onnx_import *import, struct onnx_body *body, const char *name,
                             body_writer *write)
{
    const Onnx__Attribute *attribute = call_attribute(body->call, name);
    if (!attribute || !attribute->has_graph)
        return FAIL_DAMAGED(import, "a %s lacks its %s", body->call->node->op_type, name);
    TRY(import_unpack(import, &onnx__graph__descriptor, attribute->graph, &body->graph));
    body->scope = import_alloc(import, 1, sizeof(*body->scope));
    if (!body->scope)
        return GPUC_E_MEMORY;
    *body->scope = *body->call->scope;
    body->scope->names = NULL;
    body->scope->outer = body->call->scope;
    gpuc_status status = graph_bind_initializers(import, body->graph, body->scope);
    if (status == GPUC_OK)
        status = write(import, body);
    scope_fini(body->scope);
    return status;
}

static gpuc_status require_counts(struct onnx_import *import, const struct onnx_body *body,
                                  size_t n_inputs, size_t n_outputs)
{
    if (body->graph->n_inputs == n_inputs && body->graph->n_outputs == n_outputs &&
        body->n_carried <= body->call->node->n_outputs)
        return GPUC_OK;
    return FAIL_DAMAGED(import, "a %s and its graph differ in their inputs or outputs",
                        body->call->node->op_type);
}

static gpuc_status write_output(struct onnx_import *import, const struct onnx_body *body,
                                size_t index)
{
    struct onnx_operand *output;
    TRY(scope_require(import, body->scope, body->graph->outputs[index]->name, &output));
    return operand_write(import, output, true);
}

/* Starts the statement that sets one of the graph's inputs. */
static gpuc_status begin_input(struct onnx_import *import, const struct onnx_body *body,
                               size_t index)
{
    struct onnx_operand *input;
    TRY(variable_new(import, body->scope, body->graph->inputs[index]->name, &input));
    fprintf(import->out, "let %s = ", input->text);
    return GPUC_OK;
}

static gpuc_status write_branch(struct onnx_import *import, struct onnx_body *body)
{
    TRY(require_counts(import, body, 0, body->call->node->n_outputs));
    TRY(nodes_write(import, body->graph->nodes, body->graph->n_nodes, body->scope));
    for (size_t i = 0; i < body->graph->n_outputs; i++) {
        fprintf(import->out, "let %s = ", body->results[i]->text);
        TRY(write_output(import, body, i));
        fputc('\n', import->out);
    }
    return GPUC_OK;
}

static gpuc_status write_if(struct onnx_import *import, struct onnx_body *body)
{
    TRY(template_write(import, "if one({0}) ", body->call));
    fputs("{\n", import->out);
    TRY(with_body(import, body, "then_branch", write_branch));
    fputs("} else {\n", import->out);
    TRY(with_body(import, body, "else_branch", write_branch));
    fputs("}\n", import->out);
    return GPUC_OK;
}

/* What is stacked from no iterations has the declared type and sizes, and 0 for any other size. */
static void write_empty_stack(struct onnx_import *import, const Onnx__Declaration *item)
{
    const Onnx__TensorType *declared = item->type ? item->type->tensor : NULL;
    gpuc_type type = declared && declared->type ? onnx_type(import, declared->type) : GPUC_F32;
    fputs("zeros([0", import->out);
    for (size_t i = 0; declared && declared->shape && i < declared->shape->n_dims; i++) {
        int64_t size = declared->shape->dims[i]->size;
        fprintf(import->out, ", %" PRId64, size > 0 ? size : 0);
    }
    fprintf(import->out, "], %s)", gpuc_type_name(type == GPUC_F32 ? import->float_type : type));
}

/* `first_input` and `first_output` are where the carried values start, in the node's inputs and the
 * graph's outputs. */
static gpuc_status write_starts(struct onnx_import *import, const struct onnx_body *body,
                                size_t first_input, size_t first_output)
{
    for (size_t i = 0; i < body->call->node->n_outputs; i++) {
        fprintf(import->out, "let %s = ", body->results[i]->text);
        if (i < body->n_carried)
            TRY(operand_write(import, body->call->inputs[first_input + i], true));
        else
            write_empty_stack(import, body->graph->outputs[first_output + i]);
        fputc('\n', import->out);
    }
    return GPUC_OK;
}

/* The carried values are copied first, so that setting one does not change what the next gets. */
static gpuc_status write_iteration(struct onnx_import *import, const struct onnx_body *body,
                                   size_t first_input, size_t first_output)
{
    for (size_t i = 0; i < body->n_carried; i++) {
        TRY(begin_input(import, body, first_input + i));
        fprintf(import->out, "%s\n", body->results[i]->text);
    }
    TRY(nodes_write(import, body->graph->nodes, body->graph->n_nodes, body->scope));
    for (size_t i = 0; i < body->call->node->n_outputs; i++) {
        const char *result = body->results[i]->text;
        fprintf(import->out, "let %s = ", result);
        if (i >= body->n_carried)
            fprintf(import->out, "appended(%s, ", result);
        TRY(write_output(import, body, first_output + i));
        fputs(i < body->n_carried ? "\n" : ")\n", import->out);
    }
    return GPUC_OK;
}

/* The condition is kept as a plain bool, so one that is always true is never read back. */
static gpuc_status write_loop(struct onnx_import *import, struct onnx_body *body)
{
    const struct onnx_call *call = body->call;
    struct onnx_operand *goes_on, *counter;
    body->n_carried = call->node->n_inputs > 2 ? call->node->n_inputs - 2 : 0;
    TRY(require_counts(import, body, 2 + body->n_carried, 1 + call->node->n_outputs));
    TRY(variable_new(import, NULL, "", &goes_on));
    TRY(variable_new(import, NULL, "", &counter));
    TRY(write_starts(import, body, 2, 1));
    fprintf(import->out, "let %s = ", goes_on->text);
    TRY(template_write(import, "one({1=true})\n", call));
    fprintf(import->out, "for %s in ", counter->text);
    TRY(template_write(import, "range(one({0=1 << 62})) ", call));
    fprintf(import->out, "{\nif not %s { break }\n", goes_on->text);
    TRY(begin_input(import, body, 0));
    fprintf(import->out, "ints(%s)\n", counter->text);
    TRY(begin_input(import, body, 1));
    fputs("array(true)\n", import->out);
    TRY(write_iteration(import, body, 2, 1));
    if (call_input(call, 1)) {
        fprintf(import->out, "let %s = one(", goes_on->text);
        TRY(write_output(import, body, 0));
        fputs(")\n", import->out);
    }
    fputs("}\n", import->out);
    return GPUC_OK;
}

static int64_t listed_integer(const struct onnx_call *call, const char *name, size_t index)
{
    const Onnx__Attribute *list = call_attribute(call, name);
    return list && index < list->n_integers ? list->integers[index] : 0;
}

static gpuc_status write_scanned(struct onnx_import *import, const struct onnx_body *body,
                                 size_t index)
{
    fputs("scanned(", import->out);
    TRY(operand_write(import, body->call->inputs[body->n_carried + index], true));
    fprintf(import->out, ", %" PRId64 ", %" PRId64 ")",
            listed_integer(body->call, "scan_input_axes", index),
            listed_integer(body->call, "scan_input_directions", index));
    return GPUC_OK;
}

static gpuc_status write_scan(struct onnx_import *import, struct onnx_body *body)
{
    const struct onnx_call *call = body->call;
    size_t n_inputs = call->node->n_inputs;
    size_t n_scanned = (size_t)call_integer(call, "num_scan_inputs", 0);
    if (n_scanned < 1 || n_scanned > n_inputs)
        return FAIL_DAMAGED(import, "a Scan has a wrong num_scan_inputs");
    struct onnx_operand *counter;
    body->n_carried = n_inputs - n_scanned;
    TRY(require_counts(import, body, n_inputs, call->node->n_outputs));
    TRY(variable_new(import, NULL, "", &counter));
    TRY(write_starts(import, body, 0, 0));
    fprintf(import->out, "for %s in range(len(", counter->text);
    TRY(write_scanned(import, body, 0));
    fputs(")) {\n", import->out);
    for (size_t i = 0; i < n_scanned; i++) {
        TRY(begin_input(import, body, body->n_carried + i));
        TRY(write_scanned(import, body, i));
        fprintf(import->out, "[%s]\n", counter->text);
    }
    TRY(write_iteration(import, body, 0, 0));
    fputs("}\n", import->out);
    for (size_t i = 0; body->n_carried + i < call->node->n_outputs; i++) {
        const char *result = body->results[body->n_carried + i]->text;
        fprintf(import->out, "let %s = stacked(%s, %" PRId64 ", %" PRId64 ")\n", result, result,
                listed_integer(call, "scan_output_axes", i),
                listed_integer(call, "scan_output_directions", i));
    }
    return GPUC_OK;
}

bool control_takes(const struct onnx_call *call)
{
    enum {
        UNBATCHED_SCAN_OPSET = 9
    };
    return call_is(call, "If") || call_is(call, "Loop") ||
           (call_is(call, "Scan") && call->scope->opset >= UNBATCHED_SCAN_OPSET);
}

/* The outputs get their names last, so that the body cannot use them. */
gpuc_status control_write(struct onnx_import *import, const struct onnx_call *call)
{
    size_t n_outputs = call->node->n_outputs;
    struct onnx_body body = {call, .results = import_alloc(import, n_outputs, sizeof(void *))};
    if (!body.results)
        return GPUC_E_MEMORY;
    for (size_t i = 0; i < n_outputs; i++)
        TRY(variable_new(import, NULL, "", &body.results[i]));
    if (call_is(call, "If"))
        TRY(write_if(import, &body));
    else
        TRY(with_body(import, &body, "body", call_is(call, "Loop") ? write_loop : write_scan));
    for (size_t i = 0; i < n_outputs; i++)
        TRY(scope_bind(import, call->scope, call->node->outputs[i], body.results[i]));
    return GPUC_OK;
}
